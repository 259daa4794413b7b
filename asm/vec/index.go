package vec

// MaxDepth is how deeply loops may nest.
const MaxDepth = 14

// Index is a constant plus a multiple of each enclosing loop's counter.
// Keeping addresses affine is what lets the back ends turn them into pointers
// that step, with constant displacements.
type Index struct {
	Const int
	Steps [MaxDepth]int32 // by depth of loop
}

// At returns a constant index.
func At(n int) Index { return Index{Const: n} }

// Plus returns i + n.
func (i Index) Plus(n int) Index {
	i.Const += n
	return i
}

// Add returns i + j*scale.
func (i Index) Add(j Index, scale int) Index {
	i.Const += j.Const * scale
	for depth, step := range j.Steps {
		i.Steps[depth] += step * int32(scale)
	}
	return i
}

// Times returns i*scale.
func (i Index) Times(scale int) Index { return Index{}.Add(i, scale) }

// Over returns i/divisor, which must be exact.
func (i Index) Over(divisor int) Index {
	i.Const /= divisor
	for depth := range i.Steps {
		i.Steps[depth] /= int32(divisor)
	}
	return i
}

// Address is an offset, in 4-byte words, from one of a kernel's pointer arguments.
type Address struct {
	Arg    int
	Offset Index
}

// Plus returns the address n words on.
func (a Address) Plus(n int) Address {
	a.Offset.Const += n
	return a
}

// Add returns the address i*stride words on.
func (a Address) Add(i Index, stride int) Address {
	a.Offset = a.Offset.Add(i, stride)
	return a
}
