package lower

import (
	"slices"
	"sync"

	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
)

// value is a layer's result. Its forms are made on demand, so that a layer
// which only renames positions costs nothing where its reader can do without.
type value struct {
	size   plan.Size
	pixels func() *plan.Tensor
	copyTo func(*plan.Tensor) // a tensor of any layout
	// scalars, if set, returns a cheaper form for a reader that takes one number
	// at a time, or nil. A reader that needs padding says so.
	scalars func(padded bool) *plan.Tensor

	// A flattened image remembers the image, which a dense layer reads instead.
	image        *value
	channelsLast bool

	learns   bool       // something before it needs its gradient
	gradient *expr.Expr // the sum of what its readers have passed back
}

func (v *value) expr() *expr.Expr { return v.pixels().Expr() }

// passBack adds to the value's gradient, which is made only if it is needed.
func (v *value) passBack(gradient func() *expr.Expr) {
	switch {
	case !v.learns:
	case v.gradient == nil:
		v.gradient = gradient()
	default:
		v.gradient = v.gradient.Add(gradient())
	}
}

// lazy returns a value whose tensor is made when it is first read.
func (l *lowerer) lazy(size plan.Size, build func() *plan.Tensor) *value {
	v, layer := &value{size: size}, l.layer
	v.pixels = sync.OnceValue(func() (t *plan.Tensor) {
		l.as(layer, func() { t = build() })
		return t
	})
	v.copyTo = func(to *plan.Tensor) { l.copy(to, v.pixels()) }
	return v
}

func (l *lowerer) held(t *plan.Tensor) *value {
	return l.lazy(t.Size, func() *plan.Tensor { return t })
}

// derive records how out, made from some values and the layer's parameters,
// hands its gradient back to them.
func (l *lowerer) derive(out *value, from []*value, backward func(delta *expr.Expr)) *value {
	layer := l.layer
	out.learns = slices.ContainsFunc(from, func(v *value) bool { return v.learns }) ||
		l.training() && layer != nil && !layer.Frozen && len(layer.Parameters()) > 0
	l.tape = append(l.tape, func() {
		if out.gradient == nil {
			return
		}
		delta := out.gradient
		if layer != nil && layer.Name == l.Fault {
			delta, l.Fault = delta.Times(1.01), ""
		}
		l.as(layer, func() { backward(delta) })
	})
	return out
}
