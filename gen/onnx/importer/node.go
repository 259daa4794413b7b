package importer

import (
	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
)

// node is an operator being evaluated. Its methods fail on a missing or
// ill-formed input or attribute.
type node struct {
	*scope
	*onnxpb.Node
	inputs []value
}

func (n *node) has(i int) bool {
	if i >= len(n.inputs) {
		return false
	}
	_, isAbsent := n.inputs[i].(absent)
	return n.inputs[i] != nil && !isAbsent
}

func (n *node) input(i int) value {
	if !n.has(i) {
		tensor.Fail("its input %d is missing", i+1)
	}
	if _, isUnknown := n.inputs[i].(unknown); isUnknown {
		tensor.Fail("%w", errUnknown)
	}
	return n.inputs[i]
}

func (n *node) dependsOnInputs(i int) bool {
	return n.has(i) && (varies(n.inputs[i]) || isUnknownSignal(n.inputs[i]))
}

func isUnknownSignal(x value) bool {
	u, ok := x.(unknown)
	return ok && u.varies
}

func (n *node) constant(i int) tensor.Tensor {
	if n.dependsOnInputs(i) {
		tensor.Fail("its input %d must be a constant, and depends on the model's input", i+1)
	}
	return n.input(i).(tensor.Tensor)
}

// view returns an input as layers give it.
func (n *node) view(i int) view { return n.viewOf(n.input(i)) }

func (n *node) rank() int { return len(shapeOf(n.input(0))) }

func (n *node) attribute(name string) *onnxpb.Attribute {
	for _, attribute := range n.Attributes {
		if attribute.Name == name && attribute.Reference != "" {
			return n.arguments[attribute.Reference]
		} else if attribute.Name == name {
			return attribute
		}
	}
	return nil
}

func (n *node) int(name string, otherwise int) int {
	if attribute := n.attribute(name); attribute != nil {
		return tensor.Vector(onnxpb.Element_INT64, []int64{attribute.GetI()}).Ints()[0]
	}
	return otherwise
}

func (n *node) flag(name string) bool { return n.int(name, 0) != 0 }

func (n *node) float(name string, otherwise float64) float64 {
	if attribute := n.attribute(name); attribute != nil {
		return short(float64(attribute.GetF()))
	}
	return otherwise
}

func (n *node) text(name, otherwise string) string {
	if attribute := n.attribute(name); attribute != nil {
		return string(attribute.S)
	}
	return otherwise
}

func (n *node) ints(name string) []int {
	return tensor.Vector(onnxpb.Element_INT64, n.attribute(name).GetInts()).Ints()
}

func (n *node) floats(name string) tensor.Tensor {
	return tensor.Vector(onnxpb.Element_FLOAT, n.attribute(name).GetFloats())
}

// list reads integers that older opsets keep in an attribute and newer ones in an input.
func (n *node) list(name string, input int) []int {
	if n.has(input) {
		return n.constant(input).Ints()
	}
	return n.ints(name)
}

// number is list for a single float.
func (n *node) number(name string, input int, otherwise float64) float64 {
	if n.has(input) {
		return short(n.constant(input).Item())
	}
	return n.float(name, otherwise)
}

// axis reads the attribute of that name, for the first input.
func (n *node) axis(otherwise int) int { return tensor.Axis(n.int("axis", otherwise), n.rank()) }
