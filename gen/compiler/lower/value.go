package lower

import (
	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
	"kiln/spec"
)

// value is what lowering knows of a graph's value. Its forms are made on demand,
// so that movement costs nothing where a reader can do without a copy.
type value struct {
	shape   spec.Shape
	origin  origin // of the operations that make its forms
	readers int
	ready   int // the number of operations that had been emitted when its elements existed

	// The ways to make it. It has at least one.
	locate  func() view       // finds the elements in memory
	write   func(to view)     // computes them straight into their destination
	formula func() *expr.Expr // gives them inside a reader's own expression

	samples *samples     // if it is an input, or only a view of one
	winners *plan.Tensor // if it is a pool whose gradient gathers

	// The forms made so far.
	view *view
	nhwc *plan.Tensor
}

func (l *lowerer) newValue(shape spec.Shape) *value {
	return &value{shape: shape, origin: l.origin, ready: len(l.Ops)}
}

// held returns the value that fills a tensor.
func (l *lowerer) held(shape spec.Shape, t *plan.Tensor) *value {
	v := l.newValue(shape)
	v.view = new(whole(t))
	return v
}

// locate returns where a value's elements lie, after putting them somewhere if need be.
func (l *lowerer) locate(v *value) view {
	switch {
	case v.view != nil:
	case v.locate != nil:
		l.as(v.origin, func() { v.view = new(v.locate()) })
	default:
		return whole(l.nhwc(v))
	}
	return *v.view
}

// writable reports whether a value can still be computed straight into its only reader's memory.
func (v *value) writable() bool { return v.write != nil && v.view == nil && v.readers <= 1 }

// copyTo puts a value's elements in a view.
func (l *lowerer) copyTo(to view, v *value) {
	if v.writable() {
		l.as(v.origin, func() { v.write(to) })
	} else {
		l.copy(to, l.locate(v))
	}
}

// nhwc returns a value as a tensor of its own, in the layout that every kernel takes.
func (l *lowerer) nhwc(v *value) *plan.Tensor {
	if v.nhwc == nil {
		l.as(v.origin, func() { v.nhwc = l.materialise(v) })
	}
	return v.nhwc
}

func (l *lowerer) materialise(v *value) *plan.Tensor {
	t := l.tensor("values", l.sizeOf(v.shape))
	switch {
	case v.formula != nil:
		l.store("sum", t, v.formula())
	case v.write != nil && v.view == nil:
		v.write(whole(t))
	default:
		at := l.locate(v)
		if own := l.channelsLast(at, v.shape); own != nil && own.Alias == nil && own.Layout == plan.NHWC {
			return own
		}
		l.copy(whole(t), at)
		return t
	}
	v.view = new(whole(t))
	return t
}

// vectors returns a value as a tensor that whole vectors of channels can be read from. It may be an alias.
func (l *lowerer) vectors(v *value) *plan.Tensor {
	if v.nhwc != nil || v.writable() {
		return l.nhwc(v)
	}
	at := l.locate(v)
	if t := l.channelsLast(at, v.shape); t != nil && t.Layout == plan.NHWC {
		return t
	}
	if at.base = at.base.Root(); at.base.Sampled() {
		return l.nhwc(v)
	}
	shared := l.tensor("values", l.sizeOf(v.shape)) // weights are rearranged once, not for each sample
	shared.Size[0] = 1
	l.copy(whole(shared), at)
	return repeated(shared, v.origin.rows)
}

// scalars returns a value as a tensor of any strides.
func (l *lowerer) scalars(v *value) *plan.Tensor {
	at := l.locate(v)
	if runs, ok := at.image(v.shape); ok {
		return at.alias(runs, plan.Packed)
	}
	return l.nhwc(v)
}
