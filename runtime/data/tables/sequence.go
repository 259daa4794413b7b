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

func timeRangeOf(low, high float64) int {
	return slices.IndexFunc(timeRanges, func(r [2]float64) bool { return low >= r[0] && high <= r[1] })
}

// isTime reports whether the numbers can hardly be anything else.
func (s *sequence) isTime() bool {
	return timeRangeOf(s.Low, s.High) >= 0 && (!s.Fractions || s.Low > 1e8)
}

// couldMoveTo reports whether a time or a counter may come to a number outside training's range.
func couldMoveTo(number float64, seen *data.Seen) bool {
	const daysInAYear, leastOfCounts = 366, 3
	step := max(seen.High-seen.Low, math.Abs(seen.High)/20)
	if seen.High == math.Trunc(seen.High) {
		step = max(step, leastOfCounts)
	}
	earliest, latest := seen.Low-step, seen.High+10*step
	if i := timeRangeOf(seen.Low, seen.High); i >= 0 {
		latest = timeRanges[i][1]
	} else if seen.High <= daysInAYear { // months, weeks and days start again
		earliest = min(earliest, 0)
	}
	return number >= earliest && number <= latest || seen.Hold(number) == number
}
