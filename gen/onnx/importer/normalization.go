package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

func softmax(n *node) value {
	var axes []int
	if n.opset < 13 {
		axes = tensor.Range(n.axis(1), n.rank())
	} else {
		axes = []int{n.axis(-1)}
	}
	if n.Op == "LogSoftmax" {
		return n.softmax(n.input(0), spec.LogSoftmax, axes)
	}
	return n.softmax(n.input(0), spec.Softmax, axes)
}

func (n *node) softmax(x value, name string, axes []int) value {
	n.keepSamplesApart(x, axes...)
	from := n.channels(n.viewOf(x), axes...)
	if from.Shape[0] == from.Shape.Size() {
		from = n.reshape(from, from.Shape[:1]) // so that a classifier ends in its softmax
	}
	return n.resultOf(n.restored(n.activate(from, spec.Activation{Name: name}), axes, shapeOf(x)), x)
}

func batchNorm(n *node) value {
	if n.flag("training_mode") || slices.ContainsFunc(n.Outputs[1:], func(name string) bool { return name != "" }) {
		tensor.Fail(inTraining)
	}
	axes := []int{tensor.Axis(1, n.rank())}
	if n.int("spatial", 1) == 0 && len(n.constant(1).Shape) > 1 {
		axes = tensor.Range(1, n.rank())
	}
	// ONNX's momentum weighs the old statistics, and PyTorch's the new.
	momentum := 1 - n.float("momentum", 0.9)
	if !(momentum > 0 && momentum < 1) {
		momentum = 0.1
	}
	l := n.then(n.channels(n.view(0), axes...), spec.Layer{
		Kind: spec.BatchNorm, Name: n.layerName(1), Eps: n.epsilon(), Momentum: short(momentum),
	})
	for i, role := range []spec.Role{spec.Weight, spec.Bias, spec.RunningMean, spec.RunningVar} {
		l.tensors[role] = n.constant(i + 1).Reshape(l.Shape[0])
	}
	return n.resultOf(n.restored(l, axes, shapeOf(n.input(0))), n.input(0))
}

// epsilon is above zero, as the language asks, by less than any variance can show.
func (n *node) epsilon() float64 { return math.Max(n.float("epsilon", 1e-5), 1e-30) }

func layerNorm(n *node) value {
	x := n.standardised(n.input(0), tensor.Range(n.axis(-1), n.rank()))
	if n.has(1) {
		x = n.apply("Mul", x, n.input(1))
	}
	if n.has(2) {
		x = n.apply("Add", x, n.input(2))
	}
	return x
}

func instanceNorm(n *node) value {
	return n.rescaled(n.standardised(n.input(0), tensor.Range(2, n.rank())), n.constant(1), n.constant(2))
}

func groupNorm(n *node) value {
	shape, groups := shapeOf(n.input(0)), max(1, n.int("num_groups", 0))
	channels := shape[tensor.Axis(1, len(shape))]
	grouped := n.regrouped(n.input(0), func(shape []int) []int { return []int{shape[0], groups, tensor.Size(shape[1:]) / groups} })
	x := n.standardised(grouped, []int{2})
	// Before opset 21 there is a factor and a shift for each group.
	spread := func(t tensor.Tensor) tensor.Tensor {
		return t.Reshape(len(t.Data), 1).Expand([]int{1, channels / max(1, len(t.Data))}).Reshape(channels)
	}
	return n.rescaled(n.reshaped(x, shape, shapeForTwo(n.input(0))), spread(n.constant(1)), spread(n.constant(2)))
}

func (n *node) rescaled(x value, factors, shifts tensor.Tensor) value {
	return n.apply("Add", n.apply("Mul", x, n.aligned(factors, 1)), n.aligned(shifts, 1))
}

// standardised gives x mean 0 and variance 1 along some axes: by a layernorm
// if they are all that it has, and otherwise step by step.
func (n *node) standardised(x value, axes []int) value {
	n.keepSamplesApart(x, axes...)
	if size := tensor.Size(shapeOf(x)); tensor.Size(tensor.Pick(shapeOf(x), axes)) == size {
		v := n.compact(n.viewOf(x))
		l := n.then(n.reshape(v.layer, spec.Shape{size}), spec.Layer{Kind: spec.LayerNorm, Name: n.layerName(1), Eps: n.epsilon()})
		l.tensors[spec.Weight], l.tensors[spec.Bias] = tensor.Scalar(1).Expand(l.Shape), tensor.Scalar(0).Expand(l.Shape)
		return n.resultOf(v.with(n.reshape(l, v.layer.Shape)), x)
	}
	centred := n.apply("Sub", x, n.reduce("ReduceMean", x, axes))
	variance := n.reduce("ReduceMean", n.apply("Mul", centred, centred), axes)
	return n.apply("Div", centred, n.activated(n.apply("Add", variance, tensor.Scalar(n.epsilon())), spec.Activation{Name: spec.Sqrt}))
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
	return n.apply("Div", n.input(0), n.apply("Max", n.reduce(norm, n.input(0), []int{axis}), tensor.Scalar(1e-30)))
}

// responseNorm is AlexNet's local response normalisation.
func responseNorm(n *node) value {
	x, size, axes := n.input(0), max(1, n.int("size", 0)), []int{tensor.Axis(1, n.rank())}
	n.keepSamplesApart(x, axes...)
	channels, share := shapeOf(x)[1], n.float("alpha", 1e-4)/float64(size)
	sums := n.mix(n.channels(n.viewOf(n.apply("Mul", x, x)), axes...), tensor.Generate([]int{channels, channels}, func(i int) float64 {
		distance := i%channels - i/channels
		return share * truth(distance >= -(size-1)/2 && distance <= size/2)
	}))
	sums.Name, sums.Frozen = "neighbours", true
	divisor := n.apply("Add", n.resultOf(n.restored(sums, axes, shapeOf(x)), x), tensor.Scalar(n.float("bias", 1)))
	return n.apply("Mul", x, n.apply("Pow", divisor, tensor.Scalar(-n.float("beta", 0.75))))
}
