package importer

import (
	"math"
	"slices"

	"kiln/gen/check/oracle"
	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// function is an operator that works value by value.
type function struct {
	operands int
	apply    func(x []float64) float64
}

func ofOne(f func(float64) float64) function {
	return function{1, func(x []float64) float64 { return f(x[0]) }}
}

func ofTwo(f func(a, b float64) float64) function {
	return function{2, func(x []float64) float64 { return f(x[0], x[1]) }}
}

func comparison(f func(a, b float64) bool) function {
	return ofTwo(func(a, b float64) float64 { return truth(f(a, b)) })
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// functions fold on constants. On signals those that no layer computes may
// still be part of an activation, as Erf is of gelu.
var functions = map[string]function{
	"Add":            ofTwo(func(a, b float64) float64 { return a + b }),
	"Sub":            ofTwo(func(a, b float64) float64 { return a - b }),
	"Mul":            ofTwo(func(a, b float64) float64 { return a * b }),
	"Div":            ofTwo(func(a, b float64) float64 { return a / b }),
	"Mod":            ofTwo(func(a, b float64) float64 { return a - b*math.Floor(a/b) }),
	"Pow":            ofTwo(math.Pow),
	"Max":            ofTwo(math.Max),
	"Min":            ofTwo(math.Min),
	"Neg":            ofOne(func(x float64) float64 { return -x }),
	"Not":            ofOne(func(x float64) float64 { return 1 - x }),
	"Sign":           ofOne(func(x float64) float64 { return truth(x > 0) - truth(x < 0) }),
	"Erf":            ofOne(math.Erf),
	"Floor":          ofOne(math.Floor),
	"Ceil":           ofOne(math.Ceil),
	"Round":          ofOne(math.RoundToEven),
	"Equal":          comparison(func(a, b float64) bool { return a == b }),
	"Less":           comparison(func(a, b float64) bool { return a < b }),
	"LessOrEqual":    comparison(func(a, b float64) bool { return a <= b }),
	"Greater":        comparison(func(a, b float64) bool { return a > b }),
	"GreaterOrEqual": comparison(func(a, b float64) bool { return a >= b }),
	"And":            comparison(func(a, b float64) bool { return a != 0 && b != 0 }),
	"Or":             comparison(func(a, b float64) bool { return a != 0 || b != 0 }),
	"Where":          {3, func(x []float64) float64 { return x[2-int(truth(x[0] != 0))] }},
}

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
	return spec.Activation{Name: a.Name, Alpha: round(a.Alpha, usual(a.Name).Alpha), Beta: round(a.Beta, usual(a.Name).Beta)}
}

var activations = map[string]func(*node) spec.Activation{
	"Relu": plain(spec.ReLU), "Sigmoid": plain(spec.Sigmoid), "Tanh": plain(spec.Tanh), "HardSwish": plain(spec.HardSwish),
	"Softplus": plain(spec.Softplus), "Softsign": plain(spec.Softsign), "Mish": plain(spec.Mish),
	"Abs": plain(spec.Abs), "Exp": plain(spec.Exp), "Log": plain(spec.Log), "Sqrt": plain(spec.Sqrt), "Reciprocal": plain(spec.Reciprocal),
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
	"Clip": func(n *node) spec.Activation {
		return clip(n.number("min", 1, math.Inf(-1)), n.number("max", 2, math.Inf(1)))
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
		return t.Map(apply)
	}
	return n.pending(shapeOf(x), formula{activation: a, apply: ofOne(apply).apply, operands: []value{x}})
}

func elementwise(n *node) value {
	operands := make([]value, functions[n.Op].operands)
	for i := range operands {
		operands[i] = n.input(i)
	}
	if n.flag("fmod") {
		tensor.Fail("kiln has no fmod")
	}
	if n.opset < 7 && len(operands) == 2 && n.attribute("axis") != nil {
		operands[1] = n.aligned(operands[1], n.axis(0))
	}
	return n.apply(n.Op, operands...)
}

// aligned shapes x to broadcast against the first input from an axis on.
func (n *node) aligned(x value, axis int) value {
	ones := slices.Repeat([]int{1}, max(0, n.rank()-axis-len(shapeOf(x))))
	return n.regrouped(x, func(shape []int) []int { return append(shape, ones...) })
}

func variadic(n *node) value {
	op, result := n.Op, n.input(0)
	if op == "Sum" || op == "Mean" {
		op = "Add"
	}
	for i := 1; i < len(n.inputs); i++ {
		result = n.apply(op, result, n.input(i))
	}
	if n.Op == "Mean" {
		return n.apply("Div", result, tensor.Scalar(float64(len(n.inputs))))
	}
	return result
}

func celu(n *node) value {
	alpha := tensor.Scalar(n.float("alpha", 1))
	return n.apply("Mul", n.activated(n.apply("Div", n.input(0), alpha), spec.Activation{Name: spec.ELU, Alpha: 1}), alpha)
}

func swish(n *node) value {
	gate := n.activated(n.apply("Mul", n.input(0), tensor.Scalar(n.float("alpha", 1))), spec.Activation{Name: spec.Sigmoid})
	return n.apply("Mul", n.input(0), gate)
}

// imageScaler was withdrawn from ONNX, but models from Core ML and CNTK still start with it.
func imageScaler(n *node) value {
	x := n.apply("Mul", n.input(0), tensor.Scalar(n.float("scale", 1)))
	if bias := n.floats("bias"); len(bias.Data) > 0 {
		return n.apply("Add", x, n.aligned(bias, 1))
	}
	return x
}

// apply evaluates one of the functions, with broadcasting.
func (n *node) apply(op string, operands ...value) value {
	var shape []int
	var constants []tensor.Tensor
	for _, x := range operands {
		shape = tensor.Broadcast(shape, shapeOf(x))
		if t, ok := x.(tensor.Tensor); ok {
			constants = append(constants, t)
		}
	}
	if len(constants) == len(operands) {
		return fold(op, shape, constants)
	}
	for _, x := range operands {
		n.keepBatchFirst(x, len(shapeOf(x)) != len(shape) || len(shape) > 0 && shapeOf(x)[0] != shape[0])
	}
	if tensor.Size(shape) == 0 {
		tensor.Fail("its result is empty")
	}
	if len(constants) == 1 && len(constants[0].Data) > 1 && slices.Contains([]string{"Add", "Sub", "Mul", "Div"}, op) {
		return n.affine(op, shape, operands[0], operands[1])
	}
	operands = slices.Clone(operands)
	for i, x := range operands {
		if t, ok := x.(tensor.Tensor); !ok {
			if tensor.Size(shapeOf(x)) < tensor.Size(shape) && len(constants) == len(operands)-1 {
				operands[i] = n.move(x, func(t tensor.Tensor) tensor.Tensor { return t.Expand(shape) })
			}
		} else if slices.Min(t.Data) == slices.Max(t.Data) {
			operands[i] = tensor.Scalar(t.Data[0])
		} else {
			tensor.Fail("kiln takes only one number as its constant")
		}
	}
	return n.pending(shape, formula{op: op, apply: functions[op].apply, operands: operands})
}

func fold(op string, shape []int, operands []tensor.Tensor) tensor.Tensor {
	element := operands[0].Element
	if op == "Where" {
		element = operands[1].Element
	}
	for i := range operands {
		operands[i] = operands[i].Expand(shape)
	}
	f, arguments := functions[op].apply, make([]float64, len(operands))
	result := tensor.Generate(shape, func(i int) float64 {
		for j, operand := range operands {
			arguments[j] = operand.Data[i]
		}
		return f(arguments)
	})
	if element != onnxpb.Element_FLOAT && op != "Div" && op != "Pow" {
		result.Element = element
		return result
	}
	// Integers divide to integers, and floats round as they would in the original.
	return converted(result, element).(tensor.Tensor)
}
