package graph

import (
	"math"
	"slices"

	"kiln/spec"
)

// Matrix is a sparse matrix: for each cell of a result, the cells that it is made from.
type Matrix [][]Tap

// Tap is one term of a weighted sum.
type Tap struct {
	From   int
	Weight float64
}

// Picking returns the matrix of count cells that each copy one.
func Picking(count int, from func(cell int) int) Matrix {
	m := make(Matrix, count)
	for cell := range m {
		m[cell] = []Tap{{from(cell), 1}}
	}
	return m
}

// Identity returns the matrix that changes nothing.
func Identity(size int) Matrix { return Picking(size, func(cell int) int { return cell }) }

// Transposed returns the matrix that leads back to an input of the given size.
func (m Matrix) Transposed(size int) Matrix {
	transposed := make(Matrix, size)
	for cell, taps := range m {
		for _, tap := range taps {
			transposed[tap.From] = append(transposed[tap.From], Tap{cell, tap.Weight})
		}
	}
	return transposed
}

// bordered returns the matrix that pads an axis with cells of its own.
func bordered(size int, a spec.Axis, border spec.Border) Matrix {
	wrapped := func(cell, period int) int { return (cell%period + period) % period }
	return Picking(a.Before+size+a.After, func(cell int) int {
		cell -= a.Before
		switch border {
		case spec.Wrap:
			return wrapped(cell, size)
		case spec.Reflect:
			period := max(1, 2*size-2)
			return min(wrapped(cell, period), wrapped(-cell, period))
		}
		return min(max(cell, 0), size-1)
	})
}

// interpolation returns the matrix that resizes an axis. A scale of 0 stands for out / in.
func interpolation(in, out int, scale float64, s spec.Sampling) Matrix {
	m := make(Matrix, out)
	for cell := range m {
		at := sourcePosition(cell, in, out, scale, s.Align)
		add := func(from, weight float64) {
			source := min(max(int(from), 0), in-1)
			if i := slices.IndexFunc(m[cell], func(tap Tap) bool { return tap.From == source }); i >= 0 {
				m[cell][i].Weight += weight
			} else if weight != 0 {
				m[cell] = append(m[cell], Tap{source, weight})
			}
		}
		switch before := math.Floor(at); {
		case s.Mode == spec.Nearest && s.Align == spec.Asymmetric:
			add(before, 1)
		case s.Mode == spec.Nearest:
			add(math.Floor(at+0.5), 1)
		case s.Mode == spec.Lerp:
			add(before, 1-(at-before))
			add(before+1, at-before)
		default:
			for from := before - 1; from <= before+2; from++ {
				add(from, keys(math.Abs(at-from)))
			}
		}
	}
	return m
}

// sourcePosition divides last, so that a position which is whole comes out whole.
func sourcePosition(cell, in, out int, scale float64, align spec.Alignment) float64 {
	scaled := func(x float64) float64 {
		if scale != 0 {
			return x / scale
		}
		return x * float64(in) / float64(out)
	}
	switch align {
	case spec.Corners:
		return float64(cell*(in-1)) / float64(max(out-1, 1))
	case spec.HalfPixel:
		return scaled(float64(cell)+0.5) - 0.5
	}
	return scaled(float64(cell))
}

// keys is the weight of a cell at some distance in cubic interpolation. The
// conversions keep Go from fusing operations, which it does on some hosts only.
func keys(d float64) float64 {
	const a = -0.75
	if d <= 1 {
		return float64((float64((a+2)*d)-(a+3))*d*d) + 1
	}
	return a * (d - 1) * (d - 2) * (d - 2)
}
