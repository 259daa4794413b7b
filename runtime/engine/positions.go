package engine

// These steps move values along ragged samples, whose positions only the engine can place.

// Reduction is a way of making one position of a sample's many.
type Reduction string

// The reductions.
const (
	Sum   Reduction = "sum"
	Mean  Reduction = "mean"
	Max   Reduction = "max"
	First Reduction = "first"
	Last  Reduction = "last"
)

// cells is the channels of some positions.
type cells struct {
	memory            []float32
	position, channel int // strides
}

func copyCells(to, from cells, positions, channels int) {
	if to.channel == 1 && from.channel == 1 {
		for i := range positions {
			copy(to.memory[i*to.position:][:channels], from.memory[i*from.position:])
		}
		return
	}
	// Where channels lie apart, these fill a line of the cache, which would be gone by the next position.
	const together = 16
	for first := 0; first < positions; first += together {
		for c := range channels {
			copyStrided(to.memory[first*to.position+c*to.channel:], to.position, from.memory[first*from.position+c*from.channel:], from.position, min(together, positions-first))
		}
	}
}

// copyStrided is apart so that its loop has the registers to itself.
//
//go:noinline
func copyStrided(dst []float32, dstStride int, src []float32, srcStride, count int) {
	for d, s := 0, 0; count > 0; count, d, s = count-1, d+dstStride, s+srcStride {
		dst[d] = src[s]
	}
}

func (s Sequence) row(v *View, row int) cells {
	return cells{s.Memory[row*v.Stride[1]:], s.Pitch, v.Stride[3]}
}

func (f *Frame) paddedRow(v *View, sample, row int) cells {
	return cells{f.Sample(v, sample)[row*v.Stride[1]:], v.Stride[2], v.Stride[3]}
}

// Pack keeps as many of each sample's columns as its length.
func (f *Frame) Pack(to, from View) {
	for sample := range f.Samples {
		packed := f.Sequence(&to, sample)
		for row := range to.Size[0] {
			copyCells(packed.row(&to, row), f.paddedRow(&from, sample, row), packed.Length, to.Size[2])
		}
	}
}

// Unpack puts each sample's positions in its first columns, and if asked, zeros in the rest.
func (f *Frame) Unpack(to, from View, zeros bool) {
	for sample := range f.Samples {
		packed := f.Sequence(&from, sample)
		for row := range to.Size[0] {
			padded := f.paddedRow(&to, sample, row)
			copyCells(padded, packed.row(&from, row), packed.Length, to.Size[2])
			if rest := to.Size[1] - packed.Length; zeros && rest > 0 {
				padded.clear(packed.Length, rest, to.Size[2])
			}
		}
	}
}

func (c cells) clear(first, positions, channels int) {
	memory, zero := c.memory[first*c.position:], [1]float32{}
	switch {
	case c.channel == 1:
		for i := range positions {
			clear(memory[i*c.position:][:channels])
		}
	case c.position == 1:
		for k := range channels {
			clear(memory[k*c.channel:][:positions])
		}
	default:
		copyCells(cells{memory, c.position, c.channel}, cells{memory: zero[:]}, positions, channels)
	}
}

// EachCell calls visit for each row and column of each sample of a ragged view, with the range of the sample's positions.
func (f *Frame) EachCell(v *View, visit func(sample, row, column, first, count int)) {
	for sample := range f.Samples {
		first, count := f.span(v, sample)
		for row := range v.Size[0] {
			for column := range v.Size[1] {
				visit(sample, row, column, first, count)
			}
		}
	}
}

// end returns which of some positions is the last, if that is asked for, and otherwise the first.
func (r Reduction) end(first, count int) int {
	if r == Last {
		return first + count - 1
	}
	return first
}

// EndPosition keeps each sample's first position, or its last.
func (f *Frame) EndPosition(to, from View, which Reduction) {
	f.EachCell(&from, func(sample, row, column, first, count int) {
		copy(f.Channels(&to, sample, row, column), f.Channels(&from, which.end(first, count), row, column))
	})
}

// ReducePositions starts with each sample's first position, and has a kernel combine it with the others.
func (f *Frame) ReducePositions(to, from View, by Reduction, combine Subroutine) {
	f.EndPosition(to, from, First)
	for sample := range f.Samples {
		if s := f.Sequence(&from, sample); s.Length > 1 {
			combine(f, Pointers{&f.Sample(&to, sample)[0], s.At(1)}, s.Length-1, 0)
		}
	}
	if by == Mean {
		f.EachCell(&from, func(sample, row, column, _, count int) { divide(f.Channels(&to, sample, row, column), count) })
	}
}

func divide(values []float32, count int) {
	for i := range values {
		values[i] /= float32(count)
	}
}

// SpreadPositions is the transpose of a reduction other than Max.
func (f *Frame) SpreadPositions(to, from View, by Reduction) {
	f.EachCell(&to, func(sample, row, column, first, count int) {
		end := by.end(first, count)
		values := f.Channels(&to, end, row, column)
		if copy(values, f.Channels(&from, sample, row, column)); by == Mean {
			divide(values, count)
		}
		for i := first; i < first+count; i++ {
			if others := f.Channels(&to, i, row, column); by == Sum || by == Mean {
				copy(others, values)
			} else if i != end {
				clear(others)
			}
		}
	})
}

// Neighbours gives each position a column for each tap of a window, which starts some way before it.
func (f *Frame) Neighbours(to, from View, before, dilation int) {
	f.EachCell(&to, func(_, _, tap, first, count int) {
		for i := range count {
			if dst, other := f.Channels(&to, first+i, 0, tap), i-before+tap*dilation; other >= 0 && other < count {
				copy(dst, f.Channels(&from, first+other, 0, 0))
			} else {
				clear(dst)
			}
		}
	})
}
