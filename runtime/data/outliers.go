package data

import (
	"fmt"
	"math"
	"slices"
)

// drawInOutliers moves a target's outliers to the edge of the other values, if
// they are slips or marks for no value. At any scale, their squared errors would
// outweigh all that there is to learn. Real values stay, however large, and it
// reports whether an input foretells them.
func (s *Set) drawInOutliers(k int) (foretold bool) {
	values := make([]float64, s.Len)
	for row := range values {
		values[row] = s.Quantity(row, k)
	}
	low, high := RangeWithoutOutliers(values)
	var rows []int
	var outliers []float64
	for row := range s.Len {
		if value := s.Quantity(row, k); value < low || value > high {
			rows, outliers = append(rows, row), append(outliers, value)
		}
	}
	if foretold = rows != nil && s.setsApart(rows); rows == nil || foretold || areATail(outliers) {
		return foretold
	}
	s.Notes = append(s.Notes, fmt.Sprintf("%s: %q is %.7g, far outside the others' range of %.6g to %.6g, and no input foretells it; training takes the nearer end for such values: %d in all",
		s.Name(rows[0]), s.Encoding.Targets[k].Name, outliers[0], low, high, len(rows)))
	given, width := s.quantity, len(s.Encoding.Targets)
	s.quantity = func(i int) float64 {
		if i%width != k {
			return given(i)
		}
		return min(max(given(i), low), high)
	}
	return false
}

// areATail reports whether outliers are too many for slips, and too varied for marks such as -9999.
func areATail(outliers []float64) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(outliers)))) > fewOutliers
}

// setsApart reports whether the rows lie closer together in some input than chance would put them.
func (s *Set) setsApart(rows []int) bool {
	const chance = 0.01
	sample, spans := make([]float32, s.Encoding.Size()), make([]Moments, s.Encoding.Size())
	for _, row := range rows {
		s.Sample(row, sample)
		for i, v := range sample {
			spans[i].Add(float64(v))
		}
	}
	inside := make([]int, len(sample))
	for row := range s.Len {
		s.Sample(row, sample)
		for i, v := range sample {
			if float64(v) >= spans[i].Low && float64(v) <= spans[i].High {
				inside[i]++
			}
		}
	}
	// n random rows span a share p of the others, or less, with a chance of at most n * p^(n-1).
	n, p := float64(len(rows)), float64(slices.Min(inside))/float64(s.Len)
	return float64(len(sample))*n*math.Pow(p, n-1) < chance
}
