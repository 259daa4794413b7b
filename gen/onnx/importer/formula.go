package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// signal is a value that depends on the input. Elementwise work stays a
// formula until something needs its layers, so that an activation written as
// several nodes is seen whole.
type signal struct {
	formula
	shape  []int
	batch  batchPlace
	view   view // its layer is nil until the formula is lowered
	serial int  // above those of its operands
}

// formula is one of the functions, or an activation, of signals and single numbers.
type formula struct {
	op         string
	activation spec.Activation
	apply      func([]float64) float64
	operands   []value
	origin     *node
}

func (t *translation) signal(v view) *signal {
	t.signals++
	return &signal{shape: v.places.Shape, view: v, serial: t.signals}
}

func (n *node) pending(shape []int, f formula) *signal {
	n.signals++
	f.origin = n
	return &signal{formula: f, shape: shape, batch: commonBatch(f.operands), serial: n.signals}
}

// lower makes the layers for a signal.
func (t *translation) lower(s *signal) view {
	if s.view.layer != nil {
		return s.view
	}
	if argument, activation := recognise(s); argument != nil {
		s.view = t.activateView(t.lower(argument), activation)
	} else if s.view = t.lowerStep(s); s.view.layer == nil {
		t.problems.add(s.origin.Op, label(s.origin.Node), "kiln has no layer for it, and it is not part of an activation that kiln has")
		s.view = t.standIn(s.shape)
	}
	s.view.places = s.view.places.Reshape(s.shape...)
	return s.view
}

// standIn takes the place of a refused result whose shape is known, so that the run can go on.
func (b *builder) standIn(shape []int) view {
	return b.whole(b.then(b.source, spec.Layer{Kind: refused, Shape: spec.Shape{tensor.Size(shape)}}), shape)
}

func (b *builder) activateView(v view, activation spec.Activation) view {
	// Values that are only repeated are activated once, before that.
	if !b.inOrder(v) && !v.covers() {
		v = b.compact(v)
	}
	if l := v.layer; activation.Name == spec.Log && l.Activation.Name == spec.Softmax {
		return v.with(b.activate(l.from[0], spec.Activation{Name: spec.LogSoftmax}))
	}
	return v.with(b.activate(v.layer, activation))
}

// lowerStep makes layers for a formula's own operator, or returns no layer.
func (t *translation) lowerStep(s *signal) view {
	n, x := s.origin, s.operands[0]
	var result value
	switch {
	case s.op == "":
		return t.activateView(n.viewOf(x), s.activation)
	case s.op == "Neg":
		result = n.activated(x, linear(-1, 0))
	case len(s.operands) == 2:
		a, aVaries := x.(*signal)
		b, bVaries := s.operands[1].(*signal)
		switch {
		case aVaries && bVaries && (s.op == "Add" || s.op == "Mul" || s.op == "Max"):
			return t.combine(s.op, t.lower(a), t.lower(b), s.shape)
		case aVaries && bVaries && s.op == "Sub" && slices.Equal(a.shape, b.shape):
			return t.combine(s.op, t.compact(t.lower(a)), t.lower(b), s.shape)
		case aVaries && bVaries:
			t.lower(a)
			t.lower(b)
			result = n.rewritePair(s.op, a, b)
		case aVaries:
			t.lower(a)
			result = n.rewriteWithNumber(s.op, a, s.operands[1].(tensor.Tensor).Item(), true)
		default:
			t.lower(b)
			result = n.rewriteWithNumber(s.op, b, x.(tensor.Tensor).Item(), false)
		}
	}
	if result == nil {
		for _, operand := range s.operands {
			if inner, ok := operand.(*signal); ok {
				t.lower(inner) // to find its problems too
			}
		}
		return view{}
	}
	return n.viewOf(result)
}

// rewritePair expresses an operator on two signals by those that combine has, and activations.
func (n *node) rewritePair(op string, a, b value) value {
	switch op {
	case "Sub":
		return n.apply("Add", a, n.activated(b, linear(-1, 0)))
	case "Div":
		return n.apply("Mul", a, n.activated(b, spec.Activation{Name: spec.Reciprocal}))
	case "Min":
		return n.apply("Neg", n.apply("Max", n.apply("Neg", a), n.apply("Neg", b)))
	}
	return nil
}

// rewriteWithNumber does so for a signal and a number, which is the second operand or the first.
func (n *node) rewriteWithNumber(op string, x value, c float64, second bool) value {
	by := func(x value, name string) value { return n.activated(x, spec.Activation{Name: name}) }
	switch {
	case op == "Add":
		return n.activated(x, linear(1, c))
	case op == "Mul":
		return n.activated(x, linear(c, 0))
	case op == "Sub" && second:
		return n.activated(x, linear(1, -c))
	case op == "Sub":
		return n.activated(x, linear(-1, c))
	case op == "Div" && second:
		return n.activated(x, linear(1/c, 0))
	case op == "Div":
		return n.activated(by(x, spec.Reciprocal), linear(c, 0))
	case op == "Max":
		return n.activated(x, clip(c, math.Inf(1)))
	case op == "Min":
		return n.activated(x, clip(math.Inf(-1), c))
	case op == "GreaterOrEqual" && second:
		return by(n.activated(x, linear(1, -c)), spec.Step)
	case op != "Pow" || !second || c == 0 || math.Abs(c) > 8 || c != c:
		return nil
	case c == 1:
		return x
	case c == 0.5:
		return by(x, spec.Sqrt)
	case c < 0:
		return by(n.apply("Pow", x, tensor.Scalar(-c)), spec.Reciprocal)
	case c > 1 && c == math.Trunc(c):
		return n.apply("Mul", x, n.apply("Pow", x, tensor.Scalar(c-1)))
	}
	return by(n.activated(by(x, spec.Log), linear(c, 0)), spec.Exp)
}

// combine gives the sum, product or maximum of two views, in the order of values that
// the larger one's layer has. It subtracts too, from a compact view of the full size.
func (b *builder) combine(op string, x, y view, shape []int) view {
	if len(x.places.Data) < len(y.places.Data) || len(x.places.Data) == len(y.places.Data) && !b.isPermutation(x) && b.isPermutation(y) {
		x, y = y, x
	}
	x.places = x.places.Expand(shape)
	x = b.compact(x)
	if y.places = y.places.Expand(shape); !b.inOrder(x) {
		y.places = inLayerOrder(x, y.places)
	}
	form, plane := x.layer.Shape, x.layer.Shape[1:].Size()
	isGate := plane > 1 && y.follows(func(i int) int { return int(y.places.Data[i-i%plane]) })
	var other *layer
	if isGate {
		y.places = y.places.Reshape(form[0], plane).Take(1, []int{0}, 0)
		if other = b.arrange(y, form[:1]); op != "Mul" {
			// Only mul spreads a number over a channel.
			other = b.then(b.activate(x.layer, linear(0, 1)), spec.Layer{Kind: spec.Mul}, other)
		}
	} else {
		other = b.arrange(y, form)
	}
	if op == "Max" {
		return x.with(b.larger(x.layer, other))
	}
	kind := map[string]spec.Kind{"Add": spec.Add, "Sub": spec.Sub, "Mul": spec.Mul}[op]
	return x.with(b.then(x.layer, spec.Layer{Kind: kind}, other))
}

// larger lays two layers' values side by side and pools each pair. That is
// exact, where y + relu(x - y) loses x beside a much larger y.
func (b *builder) larger(x, y *layer) *layer {
	shape := x.Shape
	pairs := b.then(x, spec.Layer{Kind: spec.Concat, Shape: append(spec.Shape{2 * shape[0]}, shape[1:]...)}, y)
	if len(shape) == 1 {
		return b.then(b.spread(b.reshape(pairs, spec.Shape{2 * shape[0], 1}), 1, 2), spec.Layer{Kind: spec.GlobalMaxPool, Shape: shape})
	}
	return b.then(b.spread(pairs, 1, 2), spec.Layer{Kind: spec.MaxPool, Shape: shape, Window: spec.Window{point, {Kernel: 2, Stride: 2, Dilation: 1}}})
}
