package lower

import (
	"cmp"
	"slices"

	"kiln/asm/expr"
	"kiln/gen/compiler/graph"
	"kiln/gen/compiler/plan"
	"kiln/spec"
)

// viewOf starts a value that has the elements of another.
func (l *lowerer) viewOf(x *value, shape spec.Shape) *value {
	v := l.newValue(shape)
	v.ready = x.ready
	if x.samples != nil && x.samples.finish == nil {
		v.samples = &samples{raw: v}
	}
	return v
}

// rearranged returns the value that a rearrangement makes of x. Where x's view
// cannot say the result, that of its own tensor can.
func (l *lowerer) rearranged(x *value, shape spec.Shape, change rearrangement) *value {
	v := l.viewOf(x, shape)
	v.locate = func() view {
		if changed, ok := change(l.locate(x), x.shape); ok {
			return changed
		}
		changed, _ := change(whole(l.nhwc(x)), x.shape)
		return changed
	}
	return v
}

func (l *lowerer) reshaped(x *value, shape spec.Shape) *value {
	v := l.viewOf(x, shape)
	v.locate = func() view { return l.locate(x) }
	if x.writable() {
		v.write = func(to view) { l.copyTo(to, x) }
	}
	return v
}

func (l *lowerer) transposed(x *value, axes ...int) *value {
	v := l.rearranged(x, graph.Pick(x.shape, axes), transposing(axes))
	if x.writable() {
		v.write = func(to view) {
			if back, ok := transposing(graph.Inverse(axes))(to, v.shape); ok {
				l.copyTo(back, x)
			} else {
				l.copy(to, l.locate(v))
			}
		}
	}
	return v
}

func (l *lowerer) broadcast(x *value, shape spec.Shape) *value {
	return l.rearranged(x, shape, broadcasting(shape))
}

func (l *lowerer) sliced(x *value, box graph.Box, shape spec.Shape) *value {
	return l.rearranged(x, shape, slicing(box))
}

// placed copies values into boxes of a result. Those copies later fuse with the kernels that make the values.
func (l *lowerer) placed(parts []*value, boxes []graph.Box, shape spec.Shape) *value {
	order, covered := make([]int, len(parts)), 0
	for i, part := range parts {
		order[i], covered = i, covered+part.shape.Size()
	}
	// A copy cannot move above an earlier one into the same tensor.
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(parts[i].ready, parts[j].ready) })
	fill := func(to view) bool {
		places := make([]view, len(parts))
		for i, box := range boxes {
			var ok bool
			if places[i], ok = slicing(box)(to, shape); !ok {
				return false
			}
		}
		for _, i := range order {
			l.copyTo(places[i], parts[i])
		}
		return true
	}
	if covered < shape.Size() {
		padded := l.compute("zeros", l.sizeOf(shape), expr.Const(0))
		fill(whole(padded))
		return l.held(shape, padded)
	}
	v := l.newValue(shape)
	v.write = func(to view) {
		if !fill(to) {
			l.copy(to, l.locate(v)) // which fills a tensor of its own
		}
	}
	return v
}

// indexed has the engine move columns by indices that are known only at run time.
func (l *lowerer) indexed(what, method string, shape spec.Shape, from *plan.Tensor, indices *value, more ...any) *value {
	at, to := l.scalars(indices), l.tensor(what, l.sizeOf(shape))
	l.emitHost(what, method, []*plan.Tensor{to}, []*plan.Tensor{from, at}, more...)
	return l.held(shape, to)
}

// lookUpGradient adds each gradient to its own column of a sum, in the batch's order, and touches no other.
func (l *lowerer) lookUpGradient(shape spec.Shape, delta, indices *value) *value {
	total := l.tensor("weight gradient", l.sizeOfType(graph.Type{Shape: shape}))
	total.Sum = true
	const mostParts = 32 // each reads all the indices
	parts := l.hostParts(delta.shape.Size(), mostParts)
	op := l.emitHost("weight gradient", "LookUpGradient", []*plan.Tensor{total}, []*plan.Tensor{l.vectors(delta), l.scalars(indices)}, parts)
	op.Host.Cycles, op.Host.Parts = float64(delta.shape.Size()), parts
	return l.held(shape, total)
}
