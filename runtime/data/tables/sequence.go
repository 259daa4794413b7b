package tables

import (
	"math"
	"slices"

	"kiln/runtime/data"
)

// sequence is what a column's numbers are like, in the order of the rows.
type sequence struct {
	data.Moments
	Fractions bool // some number is not whole

	previous float64
	steps    int // numbers that are one more than the one above
}

func (s *sequence) add(value float64) {
	if s.Count > 0 && value == s.previous+1 {
		s.steps++
	}
	s.Add(value)
	s.previous, s.Fractions = value, s.Fractions || value != math.Floor(value)
}

// isRunning reports whether the numbers count up by one, with few gaps or fresh starts.
func (s *sequence) isRunning() bool {
	return !s.Fractions && s.High-s.Low >= max(fewValues, float64(s.Count)/4) && 10*s.steps >= 7*s.Count
}

// timeRanges are those of years, of dates such as 20240131, and of seconds and milliseconds since 1970.
var timeRanges = [][2]float64{{1900, 2100}, {19000101, 21001231}, {9e8, 3e9}, {9e11, 3e12}}

// isTime reports whether the numbers can hardly be anything else.
func (s *sequence) isTime() bool {
	return slices.ContainsFunc(timeRanges, func(r [2]float64) bool { return s.Low >= r[0] && s.High <= r[1] && (!s.Fractions || s.Low > 1e8) })
}
