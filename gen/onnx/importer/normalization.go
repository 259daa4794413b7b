package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

func (n *node) softmaxAxes() []int {
	if n.opset < 13 {
		return tensor.Range(n.axis(1), n.rank())
	}
	return []int{n.axis(-1)}
}

func softmax(n *node) value {
	if n.Op == "LogSoftmax" {
		return n.softmax(n.input(0), spec.LogSoftmax, n.softmaxAxes())
	}
	return n.softmax(n.input(0), spec.Softmax, n.softmaxAxes())
}

func (n *node) softmax(x value, name string, axes []int) value {
	n.keepSamplesApart(x, axes...)
	s := n.derived(shapeOf(x), []value{x})
	if s.later = func() view { return n.softmaxView(n.viewOf(x), name, axes) }; tensor.Size(s.shape) == 0 {
		tensor.Fail("its result is empty")
	}
	if name == spec.Softmax && len(s.shape) > 1 && slices.Equal(axes, []int{len(s.shape) - 1}) {
		s.softmaxOf = x // it may turn out to be part of attention
	}
	return s
}

func (b *builder) softmaxView(v view, name string, axes []int) view {
	f := frameOf(v)
	if tensor.Size(tensor.Pick(f.shape, axes)) == v.size() {
		f = frame{shape: f.shape}.leading(axes...) // flat, so that a classifier ends in its softmax
	} else if len(f.along(axes...)) != 1 || len(f.separating(axes...).axes) > len(f.axes) {
		f = f.leading(axes...)
	}
	return f.view(b.activate(b.lay(f, v), spec.Activation{Name: name, Axis: append(f.along(axes...), 0)[0]}))
}

func batchNorm(n *node) value {
	if n.flag("training_mode") || slices.ContainsFunc(n.Outputs[1:], func(name string) bool { return name != "" }) {
		tensor.Fail(inTraining)
	}
	if slices.ContainsFunc([]int{1, 2, 3, 4}, n.dependsOnInputs) || n.length > 0 && n.view(0).layer.Ragged {
		return n.computedBatchNorm()
	}
	statistics := []tensor.Tensor{n.constant(1), n.constant(2), n.constant(3), n.constant(4)}
	axes := []int{tensor.Axis(1, n.rank())}
	if n.int("spatial", 1) == 0 && len(n.constant(1).Shape) > 1 {
		axes = tensor.Range(1, n.rank())
	}
	// ONNX's momentum weighs the old statistics, and PyTorch's the new.
	momentum := 1 - n.float("momentum", 0.9)
	if !(momentum > 0 && momentum < 1) {
		momentum = 0.1
	}
	v := n.view(0)
	f := frameOf(v).leading(axes...)
	l := n.then(n.lay(f, v), spec.Layer{Kind: spec.BatchNorm, Name: n.layerName(1), Eps: n.epsilon(), Momentum: short(momentum)})
	for i, role := range []spec.Role{spec.Weight, spec.Bias, spec.RunningMean, spec.RunningVar} {
		l.tensors[role] = statistics[i].Reshape(l.Shape[0])
	}
	return n.resultOf(f.view(l), n.input(0))
}

// computedBatchNorm spells out one whose statistics are no weights, as in tf2onnx's layer normalisation, or whose input is ragged.
func (n *node) computedBatchNorm() value {
	byChannel := func(i int) value { return n.aligned(n.input(i), 1) }
	deviation := n.by(spec.Sqrt, n.apply("Add", byChannel(4), tensor.Scalar(n.epsilon())))
	standard := n.apply("Div", n.apply("Sub", n.input(0), byChannel(3)), deviation)
	return n.apply("Add", n.apply("Mul", standard, byChannel(1)), byChannel(2))
}

// epsilon is above zero, as the language asks, by less than any variance can show.
func (n *node) epsilon() float64 { return math.Max(n.float("epsilon", 1e-5), 1e-30) }

func layerNorm(n *node) value {
	x, axes := n.input(0), tensor.Range(n.axis(-1), n.rank())
	y := n.standardised(x, axes, n.epsilon())
	for i, op := range affineSteps {
		if n.has(i + 1) {
			y = n.apply(op, y, n.input(i+1))
		}
	}
	if len(n.Outputs) == 1 {
		return y
	}
	centre := n.reduce("ReduceMean", x, axes)
	return []value{y, centre, n.by(spec.Reciprocal, n.rootMeanSquare(n.apply("Sub", x, centre), axes, n.epsilon()))}
}

func (n *node) rootMeanSquare(x value, axes []int, eps float64) value {
	return n.by(spec.Sqrt, n.apply("Add", n.reduce("ReduceMean", n.apply("Mul", x, x), axes), tensor.Scalar(eps)))
}

func rmsNorm(n *node) value {
	return n.apply("Mul", n.unitSquares(n.input(0), tensor.Range(n.axis(-1), n.rank()), n.epsilon()), n.input(1))
}

// unitSquares gives x a mean square of 1 along some axes.
func (n *node) unitSquares(x value, axes []int, eps float64) value {
	n.keepSamplesApart(x, axes...)
	v := n.viewOf(x)
	f := frameOf(v).leading(axes...)
	l := n.then(n.lay(f, v), spec.Layer{Kind: spec.RMSNorm, Name: n.layerName(1), Eps: eps})
	l.tensors[spec.Weight] = tensor.Scalar(1).Expand(l.Shape[:1])
	return n.resultOf(f.view(l), x)
}

func meanVarianceNorm(n *node) value {
	axes := []int{0, 2, 3}
	if n.attribute("axes") != nil {
		axes = n.ints("axes")
	}
	axes = slices.Sorted(slices.Values(tensor.Axes(axes, n.rank())))
	centred := n.apply("Sub", n.input(0), n.reduce("ReduceMean", n.input(0), axes))
	return n.apply("Div", centred, n.apply("Add", n.rootMeanSquare(centred, axes, 0), tensor.Scalar(1e-9)))
}

func instanceNorm(n *node) value {
	return n.rescaled(n.standardised(n.input(0), tensor.Range(2, n.rank()), n.epsilon()), n.input(1), n.input(2))
}

func groupNorm(n *node) value {
	shape, groups := shapeOf(n.input(0)), max(1, n.int("num_groups", 0))
	channels := shape[tensor.Axis(1, len(shape))]
	grouped := n.regrouped(n.input(0), func(shape []int) []int { return []int{shape[0], groups, tensor.Size(shape[1:]) / groups} })
	x := n.standardised(grouped, []int{2}, n.epsilon())
	// Before opset 21 there is a factor and a shift for each group.
	spread := func(t value) value {
		count := tensor.Size(shapeOf(t))
		if len(shapeOf(t)) != 1 || count == 0 || channels%count != 0 {
			tensor.Fail("its scale or bias has the shape %v", shapeOf(t))
		}
		return n.taken(t, 0, tensor.Generate([]int{channels}, func(c int) float64 { return float64(c / (channels / count)) }).Ints())
	}
	return n.rescaled(n.reshaped(x, shape, shapeForTwo(n.input(0))), spread(n.input(1)), spread(n.input(2)))
}

func (n *node) rescaled(x, factors, shifts value) value {
	return n.apply("Add", n.apply("Mul", x, n.aligned(factors, 1)), n.aligned(shifts, 1))
}

// standardised gives x mean 0 and variance 1 along some axes, by the norm that needs its values moved least.
func (n *node) standardised(x value, axes []int, eps float64) value {
	n.keepSamplesApart(x, axes...)
	v := n.viewOf(x)
	f, rows := frameOf(v), v.size()/tensor.Size(tensor.Pick(v.shape(), axes))
	reduced, others := partition(f.axes[0], among(axes...))
	definition := spec.Layer{Kind: spec.LayerNorm, Name: n.layerName(1), Eps: eps, Bias: true}
	switch channelRows := (frame{axes: [][]part{others}}).layerShape()[0]; {
	case others == nil && slices.Equal(f.along(axes...), []int{0}):
	case n.Op == "LayerNormalization" && len(axes) == 1:
		f = f.leading(axes...)
	case channelRows == rows && slices.Equal(f.axes[0], slices.Concat(others, reduced)):
		definition.Kind, definition.Groups = spec.GroupNorm, rows
	case reduced == nil:
		f, definition.Kind, definition.Groups = f.leading(tensor.Others(axes, len(f.shape))...), spec.GroupNorm, rows
	default:
		f = f.leading(axes...)
	}
	l := n.then(n.lay(f, v), definition)
	l.tensors[spec.Weight], l.tensors[spec.Bias] = tensor.Scalar(1).Expand(l.Shape[:1]), zero.Expand(l.Shape[:1])
	return n.resultOf(f.view(l), x)
}

func lpNorm(n *node) value {
	op := map[int]string{1: "ReduceL1", 2: "ReduceL2"}[n.int("p", 2)]
	if op == "" {
		tensor.Fail("its p is neither 1 nor 2")
	}
	return n.unit(op, n.axis(-1))
}

// unit divides the first input by a norm. Zeros stay zeros.
func (n *node) unit(norm string, axis int) value {
	x := n.retyped(n.input(0), float)
	return n.apply("Div", x, n.apply("Max", n.reduce(norm, x, []int{axis}), tensor.Scalar(1e-30)))
}

// responseNorm is AlexNet's local response normalisation.
func responseNorm(n *node) value {
	x, size, axis := n.input(0), max(1, n.int("size", 0)), tensor.Axis(1, n.rank())
	channels := shapeOf(x)[axis]
	before, after := min((size-1)/2, channels), min(size/2, channels)
	squares := n.filled(n.apply("Mul", x, x), axis, before, after, zero)
	var total value = zero
	for first := range before + after + 1 {
		total = n.apply("Add", total, n.taken(squares, axis, tensor.Range(first, first+channels)))
	}
	divisor := n.apply("Add", n.apply("Mul", total, tensor.Scalar(n.float("alpha", 1e-4)/float64(size))), tensor.Scalar(n.float("bias", 1)))
	return n.apply("Mul", x, n.power(divisor, -n.float("beta", 0.75)))
}
