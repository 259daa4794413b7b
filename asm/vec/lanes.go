package vec

func (b *Builder) exchange(x, y Value, width int) (evens, odds Value) {
	return b.DoWith(Evens, width, x, y), b.DoWith(Odds, width, x, y)
}

// Transpose exchanges the rows and lanes of a square of vectors, in place.
func (b *Builder) Transpose(rows []Value) {
	for width := 1; width < b.Lanes; width *= 2 {
		for i := range rows {
			if i&width == 0 {
				rows[i], rows[i+width] = b.exchange(rows[i], rows[i+width], width)
			}
		}
	}
}

// ReduceBlocks combines neighbouring blocks of lanes with op, and interleaves the results of x and y.
func (b *Builder) ReduceBlocks(op Op, x, y Value, width int) Value {
	evens, odds := b.exchange(x, y, width)
	return b.Do(op, evens, odds)
}

// Reduce combines v's lanes with op, and returns the result in every lane.
func (b *Builder) Reduce(op Op, v Value) Value {
	for width := 1; width < b.Lanes; width *= 2 {
		v = b.ReduceBlocks(op, v, v, width)
	}
	return v
}

// KeepFirst returns v with every lane after the first ones set to fill.
func (b *Builder) KeepFirst(v Value, lanes int, fill float64) Value {
	if lanes == b.Lanes {
		return v
	}
	return b.Do(IfLess, b.Do(Lane), b.Const(float64(lanes)), v, b.Const(fill))
}
