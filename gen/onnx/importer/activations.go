package importer

import (
	"math"

	"kiln/gen/check/oracle"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

func plain(name string) func(*node) spec.Activation {
	return func(*node) spec.Activation { return spec.Activation{Name: name} }
}

// usual returns an activation with the language's default parameters.
func usual(name string) spec.Activation {
	for _, a := range spec.Activations() {
		if a.Name == name {
			return a
		}
	}
	return spec.Activation{}
}

// rounded gives an activation its default parameters where only rounding tells them apart.
func rounded(a spec.Activation) spec.Activation {
	round := func(x, usual float64) float64 {
		if math.Abs(x/usual-1) < 3e-7 {
			return usual
		}
		return short(x)
	}
	a.Alpha, a.Beta = round(a.Alpha, usual(a.Name).Alpha), round(a.Beta, usual(a.Name).Beta)
	return a
}

var activations = map[string]func(*node) spec.Activation{
	"Relu": plain(spec.ReLU), "Sigmoid": plain(spec.Sigmoid), "Tanh": plain(spec.Tanh), "HardSwish": plain(spec.HardSwish),
	"Softplus": plain(spec.Softplus), "Softsign": plain(spec.Softsign), "Mish": plain(spec.Mish),
	"Abs": plain(spec.Abs), "Exp": plain(spec.Exp), "Log": plain(spec.Log), "Sqrt": plain(spec.Sqrt), "Reciprocal": plain(spec.Reciprocal),
	"Erf": plain(spec.Erf), "Floor": plain(spec.Floor), "Round": plain(spec.Round),
	"LeakyRelu": func(n *node) spec.Activation { return leaky(n.float("alpha", 0.01)) },
	"Elu":       func(n *node) spec.Activation { return spec.Activation{Name: spec.ELU, Alpha: n.float("alpha", 1)} },
	"Selu": func(n *node) spec.Activation {
		return spec.Activation{Name: spec.SELU, Alpha: n.float("alpha", usual(spec.SELU).Alpha), Beta: n.float("gamma", usual(spec.SELU).Beta)}
	},
	"HardSigmoid": func(n *node) spec.Activation {
		return spec.Activation{Name: spec.HardSigmoid, Alpha: n.float("alpha", 0.2), Beta: n.float("beta", 0.5)}
	},
	"Gelu": func(n *node) spec.Activation {
		if n.text("approximate", "none") == "tanh" {
			return spec.Activation{Name: spec.GELUTanh}
		}
		return spec.Activation{Name: spec.GELU}
	},
}

func leaky(slope float64) spec.Activation {
	if slope == 0 {
		return spec.Activation{Name: spec.ReLU}
	}
	return spec.Activation{Name: spec.LeakyReLU, Alpha: slope}
}

func linear(factor, shift float64) spec.Activation {
	return spec.Activation{Name: spec.Linear, Alpha: factor, Beta: shift}
}

func clip(low, high float64) spec.Activation {
	const unbounded = 3.4e38 // exporters write float32's extremes for no bound
	if low <= -unbounded {
		low = math.Inf(-1)
	}
	if high >= unbounded {
		high = math.Inf(1)
	}
	switch {
	case low >= high:
		return linear(0, high)
	case low == 0 && high == 6:
		return spec.Activation{Name: spec.ReLU6}
	case low == 0 && math.IsInf(high, 1):
		return spec.Activation{Name: spec.ReLU}
	case math.IsInf(low, -1) && math.IsInf(high, 1):
		return linear(1, 0)
	}
	return spec.Activation{Name: spec.Clip, Alpha: low, Beta: high}
}

func activation(n *node) value { return n.activated(n.input(0), activations[n.Op](n)) }

func (n *node) activated(x value, a spec.Activation) value {
	apply := func(x float64) float64 { return oracle.Activate(a, x) }
	if t, ok := x.(tensor.Tensor); ok {
		return converted(t.Map(apply), t.Element)
	}
	return n.pending(shapeOf(x), formula{activation: a, apply: ofOne(apply).apply, operands: []value{x}})
}

// by applies an activation that has no parameters.
func (n *node) by(name string, x value) value { return n.activated(x, spec.Activation{Name: name}) }

// clipped takes bounds that the model computes too.
func clipped(n *node) value {
	if !n.dependsOnInputs(1) && !n.dependsOnInputs(2) {
		return n.activated(n.input(0), clip(n.number("min", 1, math.Inf(-1)), n.number("max", 2, math.Inf(1))))
	}
	x := n.input(0)
	for i, op := range []string{"Max", "Min"} {
		if n.has(i + 1) {
			x = n.apply(op, x, n.input(i+1))
		}
	}
	return x
}

func ceil(n *node) value { return n.apply("Neg", n.by(spec.Floor, n.apply("Neg", n.input(0)))) }

func celu(n *node) value {
	alpha := tensor.Scalar(n.float("alpha", 1))
	return n.apply("Mul", n.activated(n.apply("Div", n.input(0), alpha), spec.Activation{Name: spec.ELU, Alpha: 1}), alpha)
}

func swish(n *node) value {
	return n.apply("Mul", n.input(0), n.by(spec.Sigmoid, n.apply("Mul", n.input(0), tensor.Scalar(n.float("alpha", 1)))))
}

func thresholdedReLU(n *node) value {
	return n.apply("Where", n.apply("Greater", n.input(0), tensor.Scalar(n.float("alpha", 1))), n.input(0), zero)
}

func shrink(n *node) value {
	x := n.retyped(n.input(0), float)
	shrunk := n.apply("Sub", x, n.apply("Mul", n.plainSign(x), tensor.Scalar(n.float("bias", 0))))
	if !elementOf(n.input(0)).IsFloat() {
		tensor.Fail(onlyFloats)
	}
	return n.apply("Where", n.apply("Greater", n.by(spec.Abs, x), tensor.Scalar(n.float("lambd", 0.5))), shrunk, zero)
}

const onlyFloats = "kiln computes it only on floats"

func prelu(n *node) value {
	x, slope := n.input(0), n.input(1)
	if n.opset < 7 && len(shapeOf(slope)) == 1 { // before broadcasting, slopes were by channel
		slope = n.aligned(slope, 1)
	}
	c, isConstant := slope.(tensor.Tensor)
	if isConstant && len(c.Data) == 1 {
		return n.activated(x, leaky(c.Item()))
	}
	if shape := n.broadcast(x, slope); isConstant && varies(x) && tensor.Size(shape) > 0 {
		v := n.viewOf(x).expanded(shape)
		f := frameOf(v)
		if slopes := n.fit(f, n.viewOf(c).expanded(shape)); len(withoutLastOnes(slopes.unrepeated().shape())) == 1 {
			l := n.then(n.lay(f, v), spec.Layer{Kind: spec.PReLU, Name: n.layerName(1)})
			slopes.offsets = slopes.offsets[:1]
			l.tensors[spec.Weight] = vector(tensor.Pick(slopes.layer.tensors[spec.Weight].Data, slopes.places()))
			return n.resultOf(f.view(l), x)
		}
	}
	return n.apply("Where", n.apply("Less", x, zero), n.apply("Mul", x, slope), x)
}
