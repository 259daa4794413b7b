package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// lower makes the layers for a signal.
func (t *translation) lower(s *signal) view {
	if s.view.layer != nil {
		return s.view
	}
	var v view
	if s.later != nil {
		v = s.later()
	} else if s.isFullMask() {
		v = t.lowerStep(s)
	} else if argument, activation := recognise(s); argument != nil {
		v = t.activateView(t.lower(argument), activation)
	} else if equal := s.origin.recogniseNorm(s); equal != nil {
		v = t.viewOf(equal)
	} else {
		v = t.lowerStep(s)
	}
	s.view = v.expanded(s.shape)
	return s.view
}

// isFullMask reports whether a step is what a mask comes to without padding. It
// is no part of an activation or a norm, since with padding it would not be.
func (s *signal) isFullMask() bool {
	has := func(number float64) bool {
		return slices.ContainsFunc(s.operands, func(x value) bool { return isNumber(x, number) })
	}
	return s.origin != nil && s.origin.length > 0 && (s.op == "Mul" && has(1) || s.op == "Add" && has(0) || s.op == "Where" && !varies(s.operands[0]))
}

func (b *builder) activateView(v view, activation spec.Activation) view {
	v = b.trimmed(v)
	if l := v.layer; activation.Name == spec.Log && l.Activation.Name == spec.Softmax {
		v.layer = b.activate(l.from[0], spec.Activation{Name: spec.LogSoftmax, Axis: l.Activation.Axis})
	} else {
		v.layer = b.activate(l, activation)
	}
	return v
}

// lowerStep makes layers for a formula's own operator.
func (t *translation) lowerStep(s *signal) view {
	n, x, f := s.origin, s.operands[0], functions[s.op]
	switch {
	case s.op == "":
		return t.activateView(t.viewOf(x), s.activation)
	case s.op == "Cast":
		return t.viewOf(x)
	case f.spell != nil:
		return t.viewOf(f.spell(n, s.operands...))
	case s.op == "GreaterOrEqual" && isNumber(s.operands[1], 0):
		return t.activateView(t.viewOf(x), spec.Activation{Name: spec.Step})
	case s.op == "Equal":
		for i := range 2 {
			if axis, ok := countingAxis(s.operands[i], s.operands[1-i], s.shape); ok {
				return t.oneHot(t.viewOf(s.operands[1-i]).expanded(s.shape), axis)
			}
		}
	}
	views := make([]view, len(s.operands))
	for i, operand := range s.operands {
		views[i] = t.viewOf(operand).expanded(s.shape)
	}
	return t.combine(f.layer, views)
}

func isNumber(x value, number float64) bool {
	t, ok := x.(tensor.Tensor)
	return ok && t.IsUniform() && t.Data[0] == number
}

// combine makes an elementwise layer of views of one shape. The layer itself repeats what they repeat.
func (b *builder) combine(definition spec.Layer, views []view) view {
	f, operands := frameOf(leader(views)), make([]*layer, len(views))
	for i, v := range views {
		v = b.fit(f, v).unrepeated()
		operands[i] = b.arrange(v, withoutLastOnes(v.shape()))
		if v.layer.Kind != spec.Tensor && v.inOrder() && slices.Equal(v.layer.Shape, v.shape()) {
			operands[i] = v.layer
		}
		definition.Shape = definition.Shape.Broadcast(operands[i].Shape)
	}
	if (definition.Kind == spec.Add || definition.Kind == spec.Mul) && operands[0].Shape.Size() < operands[1].Shape.Size() {
		slices.Reverse(operands) // an image, then its gate
	}
	for axis, size := range f.layerShape() {
		if definition.Shape.Along(axis) < size {
			f.axes[axis] = nil
		}
	}
	return f.view(b.add(definition, operands...))
}

// countingAxis finds the axis along which a constant is 0, 1, 2 and so on, while x has size 1.
func countingAxis(constant, x value, shape []int) (int, bool) {
	c, ok := constant.(tensor.Tensor)
	if !ok {
		return 0, false
	}
	c = c.Compressed()
	own := slices.Index(c.Shape, len(c.Data))
	axis := own + len(shape) - len(c.Shape)
	return axis, len(c.Data) > 1 && own >= 0 && padded(shapeOf(x), len(shape))[axis] == 1 &&
		slices.Equal(c.Data, integers(tensor.Range(0, len(c.Data))...).Data)
}

// padded puts axes of size 1 before a shape, up to a rank.
func padded(shape []int, rank int) []int {
	return append(slices.Repeat([]int{1}, rank-len(shape)), shape...)
}

// oneHot marks, along an axis that only repeats them, the position that each value names.
func (b *builder) oneHot(v view, axis int) view {
	classes, v := v.shape()[axis], v.taken(axis, []int{0})
	f := frameOf(v)
	indices := b.lay(f, v)
	l := b.then(indices, spec.Layer{Kind: spec.OneHot, Shape: slices.Concat([]int{classes}, indices.Shape)})
	return frame{shape: spec.Shape(f.shape).With(axis, classes), axes: slices.Concat([][]part{{{axis, 1, classes}}}, f.axes)}.view(l)
}

// largestPower is the highest whole power that is multiplied out.
const largestPower = 64

func checkPower(base, exponent value) {
	if c, ok := exponent.(tensor.Tensor); ok && c.IsUniform() && isFinite(c.Data[0]) {
		if power := c.Data[0]; power == math.Trunc(power) && math.Abs(power) > largestPower {
			tensor.Fail("kiln has whole powers up to %d", largestPower)
		}
	} else if c, ok := base.(tensor.Tensor); !ok || !(slices.Min(c.Data) > 0) {
		tensor.Fail("kiln raises only to one constant power, or a positive constant to any")
	}
	if !elementOf(base).IsFloat() && (varies(exponent) || exponent.(tensor.Tensor).Data[0] < 0 || elementOf(exponent).IsFloat()) {
		tensor.Fail("kiln raises whole numbers only to a constant power that is whole, and not negative")
	}
}

func spellPower(n *node, operands ...value) value {
	x := n.retyped(operands[0], float)
	if varies(operands[1]) {
		exponent := operands[1]
		if slices.Contains(x.(tensor.Tensor).Data, 1) { // which is 1 even to an infinite power
			exponent = n.apply("Where", n.apply("Equal", x, tensor.Scalar(1)), zero, n.retyped(exponent, float))
		}
		return n.by(spec.Exp, n.apply("Mul", n.by(spec.Log, x), exponent))
	}
	c := operands[1].(tensor.Tensor).Data[0]
	if c != math.Trunc(c) { // -Inf and -0, which are their own doubles, then count as positive
		x = n.apply("Where", n.apply("Equal", x, n.apply("Add", x, x)), n.by(spec.Abs, x), x)
	}
	return n.power(x, c)
}

// power gives NaN for a fractional power of anything negative.
func (n *node) power(x value, c float64) value {
	switch {
	case c == 0:
		return tensor.Scalar(1)
	case c == 1:
		return x
	case c == 0.5:
		return n.by(spec.Sqrt, x)
	case c < 0:
		return n.by(spec.Reciprocal, n.power(x, -c))
	case c != math.Trunc(c):
		return n.by(spec.Exp, n.apply("Mul", n.by(spec.Log, x), tensor.Scalar(c)))
	}
	return n.apply("Mul", n.apply("Pow", x, tensor.Scalar(math.Ceil(c/2))), n.apply("Pow", x, tensor.Scalar(math.Floor(c/2))))
}
