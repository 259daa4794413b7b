package chart

import "math"

// Span is a range of values.
type Span struct{ Low, High float64 }

// SpanOf returns the range of the finite values. If there are none, Low is above High.
func SpanOf[T float32 | float64](values []T) Span {
	s := Span{math.Inf(1), math.Inf(-1)}
	for _, value := range values {
		if x := float64(value); math.Abs(x) <= math.MaxFloat64 {
			s = Span{min(s.Low, x), max(s.High, x)}
		}
	}
	return s
}

// Widened adds a share of the span's length at each end. A span of next to no
// length is given one.
func (s Span) Widened(share float64) Span {
	if s.Low > s.High {
		return Span{0, 1}
	}
	margin, size := share*(s.High-s.Low), max(-s.Low, s.High)
	switch {
	case size == 0:
		margin = 1
	case s.High-s.Low <= 1e-5*size:
		margin = size / 2
	}
	return Span{s.Low - margin, s.High + margin}
}

// Centred returns the smallest span that holds s and has zero in the middle.
func (s Span) Centred() Span {
	size := max(-s.Low, s.High)
	return Span{-size, size}
}

// At returns the value at a share of the way from Low to High.
func (s Span) At(share float64) float64 { return s.Low + share*(s.High-s.Low) }

// Share is the inverse of At, held to [0, 1]. Where that is undefined it is one half.
func (s Span) Share(x float64) float64 {
	share := (x - s.Low) / (s.High - s.Low)
	if math.IsNaN(share) {
		return 0.5
	}
	return min(max(share, 0), 1)
}
