package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// function is an operator that works value by value. Without a layer or a spelling it applies only to constants.
type function struct {
	operands int
	apply    func(x []float64) float64
	isTest   bool // it gives true or false

	layer spec.Layer
	spell func(n *node, x ...value) value // by other functions
}

func ofOne(f func(float64) float64) function {
	return function{operands: 1, apply: func(x []float64) float64 { return f(x[0]) }}
}

func ofTwo(f func(a, b float64) float64) function {
	return function{operands: 2, apply: func(x []float64) float64 { return f(x[0], x[1]) }}
}

func test(f func(a, b float64) bool) function {
	result := ofTwo(func(a, b float64) float64 { return truth(f(a, b)) })
	result.isTest = true
	return result
}

func (f function) as(kind spec.Kind) function {
	f.layer.Kind = kind
	return f
}

func (f function) comparing(is spec.Comparison) function {
	f.layer = spec.Layer{Kind: spec.Compare, Comparison: is}
	return f
}

func (f function) spelled(spell func(n *node, x ...value) value) function {
	f.spell = spell
	return f
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func sign(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return truth(x > 0) - truth(x < 0)
}

func spellSign(n *node, x ...value) value {
	if !elementOf(x[0]).IsFloat() {
		return n.plainSign(x[0])
	}
	return n.apply("Where", n.apply("Xor", x[0], x[0]), x[0], n.plainSign(x[0]))
}

// plainSign gives 0 for NaN.
func (n *node) plainSign(x value) value {
	return n.apply("Sub", n.retyped(n.apply("Greater", x, zero), float), n.apply("Less", x, zero))
}

// functions is filled by init, since spellings apply functions in turn.
var functions map[string]function

func init() {
	functions = map[string]function{
		"Add":   ofTwo(func(a, b float64) float64 { return a + b }).as(spec.Add),
		"Sub":   ofTwo(func(a, b float64) float64 { return a - b }).as(spec.Sub),
		"Mul":   ofTwo(func(a, b float64) float64 { return a * b }).as(spec.Mul),
		"Div":   ofTwo(func(a, b float64) float64 { return a / b }).as(spec.Div),
		"Max":   ofTwo(math.Max).as(spec.Max),
		"Min":   ofTwo(math.Min).as(spec.Min),
		"Pow":   ofTwo(math.Pow).spelled(spellPower),
		"Where": function{operands: 3, apply: func(x []float64) float64 { return x[2-int(truth(x[0] != 0))] }}.as(spec.Where),

		"Equal":          test(func(a, b float64) bool { return a == b }).comparing(spec.Equal),
		"Xor":            test(func(a, b float64) bool { return a != b }).comparing(spec.NotEqual),
		"Less":           test(func(a, b float64) bool { return a < b }).comparing(spec.Less),
		"LessOrEqual":    test(func(a, b float64) bool { return a <= b }).comparing(spec.LessOrEqual),
		"Greater":        test(func(a, b float64) bool { return a > b }).comparing(spec.Greater),
		"GreaterOrEqual": test(func(a, b float64) bool { return a >= b }).comparing(spec.GreaterOrEqual),
		"And":            test(func(a, b float64) bool { return a != 0 && b != 0 }).as(spec.Min),
		"Or":             test(func(a, b float64) bool { return a != 0 || b != 0 }).as(spec.Max),

		"Neg":  ofOne(func(x float64) float64 { return -x }).spelled(func(n *node, x ...value) value { return n.activated(x[0], linear(-1, 0)) }),
		"Not":  ofOne(func(x float64) float64 { return 1 - x }).spelled(func(n *node, x ...value) value { return n.activated(x[0], linear(-1, 1)) }),
		"Sign": ofOne(sign).spelled(spellSign),

		"Sin": ofOne(math.Sin).spelled(func(n *node, x ...value) value { return n.sine(x[0], 0) }),
		"Cos": ofOne(math.Cos).spelled(func(n *node, x ...value) value { return n.sine(x[0], 0.25) }),
		"Tan": ofOne(math.Tan), "Atan": ofOne(math.Atan),
	}
}

var zero = tensor.Scalar(0)

func elementwise(n *node) value {
	f := functions[n.Op]
	operands := make([]value, f.operands)
	for i := range operands {
		if f.layer.Kind == "" && f.spell == nil && n.dependsOnInputs(i) {
			tensor.Fail(onlyConstants)
		}
		operands[i] = n.input(i)
	}
	if n.opset < 7 && len(operands) == 2 && n.attribute("axis") != nil {
		operands[1] = n.aligned(operands[1], n.axis(0))
	}
	return n.apply(n.Op, operands...)
}

const onlyConstants = "kiln computes it only on constants"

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

func isNaN(n *node) value { return n.apply("Xor", n.input(0), n.input(0)) }

func isInf(n *node) value {
	// Nothing equals NaN, which so stands for a side that is not asked for.
	side := func(name string, sign int) value {
		if n.int(name, 1) == 0 {
			return n.apply("Equal", n.input(0), tensor.Scalar(math.NaN()))
		}
		return n.apply("Equal", n.input(0), tensor.Scalar(math.Inf(sign)))
	}
	return n.apply("Or", side("detect_positive", 1), side("detect_negative", -1))
}

// imageScaler was withdrawn from ONNX, but models from Core ML and CNTK still start with it.
func imageScaler(n *node) value {
	x := n.apply("Mul", n.input(0), tensor.Scalar(n.float("scale", 1)))
	if bias := n.floats("bias"); len(bias.Data) > 0 {
		return n.apply("Add", x, n.aligned(bias, 1))
	}
	return x
}

// broadcast returns the shape that some operands expand to.
func (n *node) broadcast(operands ...value) (shape []int) {
	for _, x := range operands {
		if err := tensor.Try(func() { shape = tensor.Broadcast(shape, shapeOf(x)) }); err != nil {
			tensor.Fail("%w", mismatch{err})
		}
	}
	for _, x := range operands {
		n.keepBatchFirst(x, len(shapeOf(x)) != len(shape) || len(shape) > 0 && shapeOf(x)[0] != shape[0])
	}
	return shape
}

// apply evaluates one of the functions, with broadcasting, and with the rules of its first operand's type.
func (n *node) apply(op string, operands ...value) value {
	f, shape, element := functions[op], n.broadcast(operands...), elementOf(operands[0])
	if f.isTest {
		element = onnxpb.Element_BOOL
	} else if op == "Where" {
		element = elementOf(operands[1])
	}
	if !slices.ContainsFunc(operands, varies) {
		return converted(fold(f, shape, operands), element)
	}
	if tensor.Size(shape) == 0 {
		tensor.Fail("its result is empty")
	}
	if op == "Pow" {
		checkPower(operands[0], operands[1])
	}
	s := n.pending(shape, formula{op: op, apply: f.apply, operands: operands})
	if s.element, s.large = element, s.large && !f.isTest; element.IsFloat() || !slices.Contains(arithmetic, op) {
		return s
	}
	return n.wholeResult(s)
}

var arithmetic = []string{"Add", "Sub", "Mul", "Div", "Pow", "Neg"}

func fold(f function, shape []int, operands []value) tensor.Tensor {
	expanded, arguments := make([][]float64, len(operands)), make([]float64, len(operands))
	for i, x := range operands {
		expanded[i] = x.(tensor.Tensor).Expand(shape).Data
	}
	return tensor.Generate(shape, func(i int) float64 {
		for j, values := range expanded {
			arguments[j] = values[i]
		}
		return f.apply(arguments)
	})
}
