package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// reductions holds the basic ones. ReduceProd has no layer.
var reductions = map[string]struct {
	by     spec.Reduction
	global spec.Kind // the layer that does it over all positions, if one does
	fold   func([]float64) float64
}{
	"ReduceSum":  {spec.ReduceSum, "", sum},
	"ReduceMean": {spec.ReduceMean, spec.GlobalAvgPool, mean},
	"ReduceMax":  {spec.ReduceMax, spec.GlobalMaxPool, folding(math.Inf(-1), math.Max)},
	"ReduceMin":  {spec.ReduceMin, "", folding(math.Inf(1), math.Min)},
	"ReduceProd": {"", "", folding(1, func(a, b float64) float64 { return a * b })},
}

func folding(start float64, combine func(a, b float64) float64) func([]float64) float64 {
	return func(values []float64) float64 {
		result := start
		for _, x := range values {
			result = combine(result, x)
		}
		return result
	}
}

var sum = folding(0, func(a, b float64) float64 { return a + b })

func mean(values []float64) float64 { return sum(values) / float64(len(values)) }

func reduction(n *node) value {
	if n.Op == "ReduceProd" && n.dependsOnInputs(0) {
		tensor.Fail(onlyConstants)
	}
	axes := tensor.Axes(n.list("axes", 1), n.rank())
	if len(axes) == 0 && !n.flag("noop_with_empty_axes") {
		axes = tensor.Range(0, n.rank())
	}
	slices.Sort(axes)
	x, element := n.input(0), elementOf(n.input(0))
	if n.Op == "ReduceMax" || n.Op == "ReduceMin" || element.IsFloat() {
		return n.kept(n.reduce(n.Op, x, axes), axes)
	}
	if n.Op == "ReduceSum" {
		return n.kept(n.wrapped(n.wholeSum(x, axes), element), axes)
	}
	if varies(x) {
		tensor.Fail(onlyFloats)
	}
	return n.kept(n.wrapped(n.reduce(n.Op, x, axes), element), axes)
}

// kept drops the reduced axes, unless the node keeps them.
func (n *node) kept(result value, axes []int) value {
	if n.int("keepdims", 1) == 0 {
		return n.squeezed(result, axes...)
	}
	return result
}

// reduce leaves the axes in place, with size 1.
func (n *node) reduce(op string, x value, axes []int) value {
	n.keepSamplesApart(x, axes...)
	switch op {
	case "ReduceL2":
		return n.by(spec.Sqrt, n.reduce("ReduceSumSquare", x, axes))
	case "ReduceL1":
		return n.reduce("ReduceSum", n.by(spec.Abs, x), axes)
	case "ReduceSumSquare":
		return n.reduce("ReduceSum", n.apply("Mul", x, x), axes)
	case "ReduceLogSum":
		return n.by(spec.Log, n.reduce("ReduceSum", x, axes))
	case "ReduceLogSumExp":
		largest := n.activated(n.reduce("ReduceMax", x, axes), spec.Activation{Name: spec.Clip, Alpha: -1e38, Beta: 1e38})
		return n.apply("Add", n.reduce("ReduceLogSum", n.by(spec.Exp, n.apply("Sub", x, largest)), axes), largest)
	}
	if t, ok := x.(tensor.Tensor); ok {
		return converted(t.Reduce(axes, reductions[op].fold), t.Element)
	}
	if tensor.Size(tensor.Pick(shapeOf(x), axes)) == 1 {
		return x
	}
	s := n.resultOf(n.reduceView(op, n.viewOf(x), axes), x)
	s.formula = formula{op: op, axes: axes, operands: []value{x}}
	return s
}

func (b *builder) reduceView(op string, v view, axes []int) view {
	f := frameOf(v).separating(axes...)
	from, reduced := b.lay(f, v), f.along(axes...)
	f.shape = slices.Clone(f.shape)
	for _, axis := range axes {
		f.shape[axis] = 1
	}
	for _, axis := range reduced {
		f.axes[axis] = nil
	}
	definition := spec.Layer{Kind: spec.Reduce, Reduction: reductions[op].by, Axes: reduced, Keep: true, Shape: f.layerShape()}
	switch flat := definition.Shape[:1]; {
	case flat.Size() < definition.Shape.Size():
	case reduced[0] > 0 && reductions[op].global != "":
		definition = spec.Layer{Kind: reductions[op].global, Shape: flat}
	default:
		definition.Axes, definition.Keep, definition.Shape = tensor.Range(min(1, reduced[0]), len(f.axes)), false, flat
	}
	return f.view(b.then(from, definition))
}

func argMax(n *node) value {
	x, axis := n.input(0), n.axis(0)
	if n.Op == "ArgMin" {
		x = n.apply("Neg", n.retyped(x, float))
	}
	if !n.flag("select_last_index") {
		return n.kept(n.firstLargest(x, axis), []int{axis})
	}
	last := shapeOf(x)[axis] - 1
	reversed := n.taken(x, axis, sliced(last+1, -1, -last-2, -1))
	return n.kept(n.apply("Sub", integers(last).Reshape(), n.firstLargest(reversed, axis)), []int{axis})
}

func (n *node) firstLargest(x value, axis int) value {
	if n.keepSamplesApart(x, axis); shapeOf(x)[axis] == 0 {
		tensor.Fail("its axis is empty")
	}
	if t, ok := x.(tensor.Tensor); ok {
		return n.retyped(t.Reduce([]int{axis}, func(row []float64) float64 { return float64(max(0, slices.Index(row, slices.Max(row)))) }), onnxpb.Element_INT64)
	}
	v := n.viewOf(x)
	f := frameOf(v).isolating(axis)
	result := f.resized(axis, 1)
	l := n.then(n.lay(f, v), spec.Layer{Kind: spec.ArgMax, Axis: f.along(axis)[0], Keep: len(f.axes) > 1, Shape: result.layerShape()})
	s := n.resultOf(result.view(l), x)
	s.element, s.large, s.bound = onnxpb.Element_INT64, false, float64(shapeOf(x)[axis])
	s.needEveryDigit()
	return s
}

func hardmax(n *node) value {
	axes := n.softmaxAxes()
	if len(axes) > 1 {
		tensor.Fail("before opset 13, kiln has it only on the last axis")
	}
	x := n.input(0)
	positions := n.aligned(integers(tensor.Range(0, shapeOf(x)[axes[0]])...), axes[0])
	return n.retyped(n.apply("Equal", n.firstLargest(x, axes[0]), positions), elementOf(x))
}
