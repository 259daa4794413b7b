package data

import "math"

// Moments accumulates a range, a mean and a standard deviation, by Welford's method.
type Moments struct {
	Count     int
	Mean      float64
	Low, High float64
	squares   float64
}

// Add counts one value.
func (m *Moments) Add(v float64) {
	if m.Count++; m.Count == 1 {
		m.Low, m.High = v, v
	}
	m.Low, m.High = min(m.Low, v), max(m.High, v)
	step := v - m.Mean
	m.Mean += step / float64(m.Count)
	m.squares += step * (v - m.Mean)
}

// Spread returns the standard deviation or, so that it can always be divided
// by, 1 if the values are all the same.
func (m *Moments) Spread() float64 {
	if m.squares <= 0 {
		return 1
	}
	return math.Sqrt(m.squares / float64(m.Count))
}

// IsConstant reports whether the values differ by rounding at most.
func (m *Moments) IsConstant() bool { return alike(m.Low, m.High) }

// distanceFrom returns the root of the mean squared distance from a point.
func (m *Moments) distanceFrom(point float64) float64 {
	return math.Hypot(math.Sqrt(m.squares/float64(m.Count)), m.Mean-point)
}

// alike reports whether two numbers could be one, rounded in different ways.
func alike(a, b float64) bool {
	gap, size := math.Abs(a-b), max(math.Abs(a), math.Abs(b))
	const (
		ofFloat32 = 2e-7
		ofFloat64 = 1e-14
		// Large numbers, such as times, are often exact to more digits than a float32 has.
		widestOfFloat32 = 1e-5
	)
	return gap <= max(ofFloat64*size, min(ofFloat32*size, widestOfFloat32)) || isResidue(a) && isResidue(b)
}

// isResidue reports whether v is what rounding leaves of a zero, as in
// 0.1+0.2-0.3. Unlike a tiny measurement, that has only a few binary digits.
func isResidue(v float64) bool {
	steps := math.Ldexp(v, 62)
	return math.Abs(v) < 1e-12 && steps == math.Trunc(steps)
}
