package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// Layers compute in float32. These spell out what whole numbers do besides.

const float = onnxpb.Element_FLOAT

// narrowRanges holds the least value and the number of values of the types that can overflow within float32's whole numbers.
var narrowRanges = map[onnxpb.Element]struct{ least, count float64 }{
	onnxpb.Element_UINT8: {0, 1 << 8}, onnxpb.Element_INT8: {-1 << 7, 1 << 8},
	onnxpb.Element_UINT16: {0, 1 << 16}, onnxpb.Element_INT16: {-1 << 15, 1 << 16},
}

func isNarrow(element onnxpb.Element) bool { return narrowRanges[element].count > 0 }

// retyped gives the same numbers another type.
func (n *node) retyped(x value, element onnxpb.Element) value {
	if t, ok := x.(tensor.Tensor); ok {
		t.Element = element
		return t
	}
	if elementOf(x) == element {
		return x
	}
	s := n.pending(shapeOf(x), formula{op: "Cast", apply: func(x []float64) float64 { return x[0] }, operands: []value{x}})
	s.element, s.large = element, s.large && !element.IsFloat()
	return s
}

// wholeResult finishes arithmetic on whole numbers that was done as on floats.
func (n *node) wholeResult(s *signal) value {
	for _, x := range s.operands {
		if c, ok := x.(tensor.Tensor); ok && max(slices.Max(c.Data), -slices.Min(c.Data)) > spec.MaxWhole {
			tensor.Fail("it has a whole number over %d, beyond which float32 does not hold them all", spec.MaxWhole)
		}
	}
	if s.op == "Div" {
		checkSmall(s)
		return atMost(n.truncated(s, s.element), boundOf(s.operands[0]))
	}
	if !isNarrow(s.element) && s.op != "Neg" {
		bounded(s, arithmeticBound(s), func() value { return s })
	}
	s.large = s.large || s.op == "Pow" || s.op == "Mul" && narrowRanges[s.element].count != 1<<8
	return n.wrapped(s, s.element)
}

// checkSmall refuses to take the last digits of a number that may have been rounded.
func checkSmall(x value) {
	if isLarge(x) {
		tensor.Fail("it needs every digit of a product of whole numbers, and float32 has them only up to %d", spec.MaxWhole)
	}
}

func (n *node) truncated(x value, element onnxpb.Element) value {
	x = n.retyped(x, float)
	return n.retyped(n.apply("Mul", n.plainSign(x), n.by(spec.Floor, n.by(spec.Abs, x))), element)
}

// wrapped brings whole numbers into the range of a narrow type, as overflow does.
func (n *node) wrapped(x value, element onnxpb.Element) value {
	if !isNarrow(element) {
		return n.retyped(x, element)
	}
	checkSmall(x)
	x = n.retyped(x, float)
	least, count := tensor.Scalar(narrowRanges[element].least), tensor.Scalar(narrowRanges[element].count)
	turns := n.by(spec.Floor, n.apply("Div", n.apply("Sub", x, least), count))
	return n.retyped(n.apply("Sub", x, n.apply("Mul", turns, count)), element)
}

func mod(n *node) value {
	a, b, signOfDividend := n.input(0), n.input(1), n.flag("fmod")
	if !varies(a) && !varies(b) {
		return converted(fold(ofTwo(func(a, b float64) float64 {
			rest := math.Mod(a, b)
			if !signOfDividend && rest*b < 0 {
				rest += b
			}
			return rest
		}), n.broadcast(a, b), []value{a, b}), elementOf(a))
	}
	if elementOf(a).IsFloat() {
		tensor.Fail("kiln takes remainders only of whole numbers")
	}
	checkSmall(a)
	checkSmall(b)
	x := n.retyped(a, float)
	quotient := n.by(spec.Floor, n.apply("Div", x, b))
	if signOfDividend {
		quotient = n.truncated(n.apply("Div", x, b), float)
	}
	return atMost(n.retyped(n.apply("Sub", x, n.apply("Mul", quotient, b)), elementOf(a)), boundOf(b))
}

func cast(n *node) value { return n.cast(onnxpb.Element(n.int("to", 0))) }

func castLike(n *node) value { return n.cast(elementOf(n.input(1))) }

func (n *node) cast(to onnxpb.Element) value {
	isUnsigned := to == onnxpb.Element_UINT32 || to == onnxpb.Element_UINT64
	if to.PortType() == "" && (!isUnsigned || n.dependsOnInputs(0)) {
		tensor.Fail("kiln has no values of the type %v", to)
	}
	x := n.input(0)
	switch from := elementOf(x); {
	case !varies(x):
		return converted(x.(tensor.Tensor), to)
	case to.IsFloat() && !from.IsFloat():
		s := n.retyped(x, to).(*signal)
		s.latest = nil // the original rounds here too
		return s
	case from == to || to.IsFloat() || from == onnxpb.Element_BOOL:
		return n.retyped(x, to)
	case to == onnxpb.Element_BOOL:
		return n.apply("Xor", x, zero)
	case from.IsFloat():
		return n.truncated(x, to)
	}
	return n.wrapped(x, to)
}

// converted rounds a constant as its type would.
func converted(t tensor.Tensor, to onnxpb.Element) tensor.Tensor {
	switch r := narrowRanges[to]; {
	case to == onnxpb.Element_BOOL:
		t = t.Map(func(x float64) float64 { return truth(x != 0) })
	case to == float:
		t = t.Map(func(x float64) float64 { return float64(float32(x)) })
	case isNarrow(to):
		t = t.Map(func(x float64) float64 { return math.Trunc(x) - r.count*math.Floor((math.Trunc(x)-r.least)/r.count) })
	case !to.IsFloat():
		t = t.Map(math.Trunc)
	}
	t.Element = to
	return t
}
