package spec

import (
	"cmp"
	"math"
)

const noActivation = "none"

func alpha(key, doc string, s syntax[float64], fallback float64) option[Activation] {
	return fieldOr(key, doc, s, func(a *Activation) *float64 { return &a.Alpha }, fallback)
}

func beta(key, doc string, s syntax[float64], fallback float64) option[Activation] {
	return fieldOr(key, doc, s, func(a *Activation) *float64 { return &a.Beta }, fallback)
}

var softmaxOptions = []option[Activation]{field(axisOption.key, axisOption.doc, axisNumber, func(a *Activation) *int { return &a.Axis })}

var activations = []variant[Activation]{
	{word: ReLU, doc: "max(x, 0)"},
	{word: ReLU6, doc: "x held to [0, 6]"},
	{word: LeakyReLU, doc: "x, or slope*x below zero", options: []option[Activation]{
		alpha("slope", "the slope below zero", finite, 0.01),
	}},
	{word: Sigmoid, doc: "1 / (1 + exp(-x))"},
	{word: Tanh, doc: "the hyperbolic tangent"},
	{word: GELU, doc: "x times the normal distribution function of x"},
	{word: GELUTanh, doc: "gelu, approximated with tanh"},
	{word: SiLU, doc: "x * sigmoid(x)"},
	{word: HardSwish, doc: "x * hardsigmoid(x)"},
	{word: HardSigmoid, doc: "slope*x + offset, held to [0, 1]", options: []option[Activation]{
		alpha("slope", "the slope of the middle part", finite, 1.0/6),
		beta("offset", "the value at zero", finite, 0.5),
	}},
	{word: Softmax, doc: "exp(x), scaled to sum to 1 along an axis", options: softmaxOptions},
	{word: LogSoftmax, doc: "the logarithm of softmax", options: softmaxOptions},
	{word: Step, doc: "1 from zero upward, otherwise 0; cannot be trained through"},
	{word: ELU, doc: "x, or alpha*(exp(x) - 1) below zero", options: []option[Activation]{
		alpha("alpha", "minus the limit far below zero", finite, 1),
	}},
	{word: SELU, doc: "scale times elu", options: []option[Activation]{
		alpha("alpha", "as for elu", finite, 1.6732632423543772),
		beta("scale", "the factor on the result", finite, 1.0507009873554805),
	}},
	{word: Softplus, doc: "log(1 + exp(x))"},
	{word: Softsign, doc: "x / (1 + |x|)"},
	{word: Mish, doc: "x * tanh(softplus(x))"},
	{word: Clip, doc: "x held to [min, max]", check: checkClip, options: []option[Activation]{
		alpha("min", "the least result", unbounded, math.Inf(-1)),
		beta("max", "the greatest result", unbounded, math.Inf(1)),
	}},
	{word: Linear, doc: "scale*x + shift, with constants", options: []option[Activation]{
		alpha("scale", "the factor", finite, 1),
		beta("shift", "the term added", finite, 0),
	}},
	{word: Abs, doc: "|x|"},
	{word: Exp, doc: "e to the power x"},
	{word: Log, doc: "the natural logarithm"},
	{word: Sqrt, doc: "the square root"},
	{word: Reciprocal, doc: "1 / x"},
	{word: Erf, doc: "the error function"},
	{word: Floor, doc: "the whole number at or below x; cannot be trained through"},
	{word: Round, doc: "the nearest whole number, and of two the even one; cannot be trained through"},
}

// Stepped reports whether the activation is flat but for its jumps, so that no gradient passes it.
func (a Activation) Stepped() bool { return a.Name == Step || a.Name == Floor || a.Name == Round }

func checkClip(a *Activation, k keys) {
	if a.Alpha > a.Beta || math.IsInf(a.Alpha, 1) || math.IsInf(a.Beta, -1) {
		k.errorf("clip's min %g and max %g leave no value between them", a.Alpha, a.Beta)
	}
}

var activationSyntax = convert(
	variants("{leaky_relu: {slope: 0.2}}", func(a *Activation) *string { return &a.Name },
		append([]variant[Activation]{{word: noActivation, doc: "no activation"}}, activations...)),
	func(a Activation) Activation {
		if a.Name == noActivation {
			return Activation{}
		}
		return a
	},
	func(a Activation) Activation {
		a.Name = cmp.Or(a.Name, noActivation)
		return a
	})

// Activations returns every activation, with its default parameters.
func Activations() []Activation {
	all := make([]Activation, len(activations))
	for i, each := range activations {
		all[i].Name = each.word
		for _, o := range each.options {
			o.reset(&all[i])
		}
	}
	return all
}
