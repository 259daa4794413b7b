package lower

import (
	"kiln/asm/kernel"
	"kiln/spec"
)

// matMul multiplies [G, M, K] by [G, K, N]. Vectors run along N or, by transposing
// the whole product, along M: whichever spares a copy, or else is longer.
func (l *lowerer) matMul(a, b *value) *value {
	alongM, alongN := l.contiguous(a, 1), l.contiguous(b, 2)
	if alongM && !alongN || alongM == alongN && a.shape[1] > b.shape[2] {
		swapped := func(v *value) *value { return l.transposed(v, 0, 2, 1) }
		return swapped(l.multiply(swapped(b), swapped(a)))
	}
	return l.multiply(a, b)
}

// contiguous reports whether the elements along one of a value's axes are neighbours in memory.
func (l *lowerer) contiguous(v *value, axis int) bool {
	axes, ok := l.locate(v).axes(v.shape)
	return ok && len(axes[axis]) == 1 && axes[axis][0].step == unitStep
}

func (l *lowerer) multiply(a, b *value) *value {
	shape := spec.Shape{b.shape[2], a.shape[0], a.shape[1]}
	left, right, out := l.scalars(l.transposed(a, 2, 0, 1)), l.vectors(l.transposed(b, 2, 0, 1)), l.tensor("product", sizeOf(shape))
	l.emitCore("matmul", kernel.MatMul{Depth: a.shape[2]}, out, left, right).Operations = l.layer.Operations()
	return l.transposed(l.held(shape, out), 1, 2, 0)
}
