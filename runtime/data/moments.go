package data

import "math"

// Moments accumulates a mean and a standard deviation, by Welford's method.
type Moments struct {
	Count   int
	Mean    float64
	squares float64
}

// Add counts one value.
func (m *Moments) Add(v float64) {
	m.Count++
	step := v - m.Mean
	m.Mean += step / float64(m.Count)
	m.squares += step * (v - m.Mean)
}

// Spread returns the standard deviation or, so that it can always be divided
// by, 1 if the values are all alike.
func (m *Moments) Spread() float64 {
	if m.squares <= 0 {
		return 1
	}
	return math.Sqrt(m.squares / float64(m.Count))
}
