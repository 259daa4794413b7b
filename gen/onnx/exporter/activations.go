package exporter

import (
	"math"

	"kiln/gen/onnx/onnxpb"
	"kiln/spec"
)

// operators holds the activations that are one node without attributes.
var operators = map[string]string{
	spec.ReLU: "Relu", spec.Sigmoid: "Sigmoid", spec.Tanh: "Tanh", spec.HardSwish: "HardSwish",
	spec.Softplus: "Softplus", spec.Softsign: "Softsign",
	spec.Abs: "Abs", spec.Exp: "Exp", spec.Log: "Log", spec.Sqrt: "Sqrt", spec.Reciprocal: "Reciprocal",
	spec.Erf: "Erf", spec.Floor: "Floor", spec.Round: "Round",
}

func (g *graph) activation(a spec.Activation, x string) string {
	if op := operators[a.Name]; op != "" {
		return g.apply(op, x)
	}
	in := []string{x}
	times := func(x string, factor float64) string { return g.apply("Mul", x, g.number(factor)) }
	plus := func(x string, term float64) string { return g.apply("Add", x, g.number(term)) }
	switch a.Name {
	case "":
		return x
	case spec.ReLU6:
		return g.apply("Clip", x, g.number(0), g.number(6))
	case spec.Clip:
		return g.apply("Clip", x, g.number(a.Alpha), g.number(a.Beta))
	case spec.LeakyReLU:
		return g.node("LeakyRelu", in, float("alpha", a.Alpha))
	case spec.ELU:
		return g.node("Elu", in, float("alpha", a.Alpha))
	case spec.SELU:
		return g.node("Selu", in, float("alpha", a.Alpha), float("gamma", a.Beta))
	case spec.HardSigmoid:
		return g.node("HardSigmoid", in, float("alpha", a.Alpha), float("beta", a.Beta))
	case spec.Softmax:
		return g.node("Softmax", in, integer("axis", a.Axis+1))
	case spec.LogSoftmax:
		return g.node("LogSoftmax", in, integer("axis", a.Axis+1))
	case spec.Linear:
		return plus(times(x, a.Alpha), a.Beta)
	case spec.Step:
		return g.cast(g.apply("GreaterOrEqual", x, g.number(0)), onnxpb.Element_FLOAT)
	case spec.SiLU:
		return g.apply("Mul", x, g.apply("Sigmoid", x))
	case spec.Mish:
		return g.apply("Mul", x, g.apply("Tanh", g.apply("Softplus", x)))
	case spec.GELU:
		return times(g.apply("Mul", x, plus(g.apply("Erf", g.apply("Div", x, g.number(math.Sqrt2))), 1)), 0.5)
	case spec.GELUTanh:
		inner := g.apply("Add", x, times(g.apply("Mul", x, g.apply("Mul", x, x)), 0.044715))
		return times(g.apply("Mul", x, plus(g.apply("Tanh", times(inner, math.Sqrt(2/math.Pi))), 1)), 0.5)
	}
	panic("exporter: no ONNX for the activation " + a.Name)
}
