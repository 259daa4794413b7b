package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// mostCounted keeps the rounding of a running mean far below one.
const mostCounted = 1 << 16

func cumSum(n *node) value {
	axis := tensor.Axis(int(n.constant(1).Item()), n.rank())
	if n.dependsOnInputs(0) {
		x := n.input(0)
		if n.keepSamplesApart(x, axis); !n.flag("reverse") && boundOf(x)*float64(shapeOf(x)[axis]) <= mostCounted {
			return n.runningCount(x, axis)
		}
		return n.runningSum(x, axis)
	}
	t, step := n.constant(0), 1
	length, inner, sums := t.Shape[axis], tensor.Size(t.Shape[axis+1:]), slices.Clone(t.Data)
	each := slices.All(t.Data)
	if n.flag("reverse") {
		each, step = slices.Backward(t.Data), -1
	}
	for i := range each {
		if n.flag("exclusive") {
			sums[i] = 0
		}
		if before := i/inner%length - step; before >= 0 && before < length {
			if sums[i] += sums[i-step*inner]; n.flag("exclusive") {
				sums[i] += t.Data[i-step*inner]
			}
		}
	}
	return converted(tensor.Tensor{Shape: t.Shape, Data: sums}, t.Element)
}

// runningCount is a CumSum of small whole numbers: a causal attention that is even gives the mean so far.
func (n *node) runningCount(x value, axis int) value {
	shape := shapeOf(x)
	f := frame{shape: shape}.isolating(axis).leading(tensor.Others([]int{axis}, len(shape))...)
	counted := n.lay(f, n.viewOf(x))
	even := n.activate(counted, linear(0, 0))
	l := n.add(spec.Layer{Kind: spec.Attention, Shape: counted.Shape, Heads: 1, Causal: true}, even, even, counted)
	means := n.retyped(x, float).(*signal)
	counts := n.retyped(n.aligned(integers(tensor.Range(1, shape[axis]+1)...), axis), float)
	sums := n.by(spec.Round, n.apply("Mul", n.resultOf(f.view(l), means), counts))
	if n.flag("exclusive") {
		sums = n.apply("Sub", sums, means)
	}
	return atMost(n.wrapped(sums, elementOf(x)), boundOf(x)*float64(shape[axis]))
}

// runningSum adds to each position the one 1 place before, then 2, 4 and so on. A product
// with a triangle of ones would cost more, and carry an infinity to positions that come before it.
func (n *node) runningSum(x value, axis int) value {
	length := shapeOf(x)[axis]
	if n.length > 0 && n.viewOf(x).lengthAxis() == axis {
		tensor.Fail("along an open length, kiln computes it only forward, on counts of up to %d", mostCounted)
	}
	shifted := func(x value, places int) value {
		if n.flag("reverse") {
			return n.filled(n.taken(x, axis, tensor.Range(places, length)), axis, 0, places, zero)
		}
		return n.filled(n.taken(x, axis, tensor.Range(0, length-places)), axis, places, 0, zero)
	}
	if n.flag("exclusive") {
		x = shifted(x, 1)
	}
	for places := 1; places < length; places *= 2 {
		x = n.apply("Add", x, shifted(x, places))
	}
	return x
}
