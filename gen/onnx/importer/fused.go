package importer

import (
	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
)

// fusedParameters names, in order, the attributes of the activations that ONNX Runtime joins to a layer.
var fusedParameters = map[string][]string{
	"Relu": nil, "Sigmoid": nil, "Tanh": nil, "Softplus": nil, "Softsign": nil,
	"LeakyRelu": {"alpha"}, "Elu": {"alpha"}, "ThresholdedRelu": {"alpha"},
	"HardSigmoid": {"alpha", "beta"}, "Selu": {"alpha", "gamma"}, "Clip": {"min", "max"},
}

// fusedConv is a Conv, the addition of its fourth input, and an activation.
func fusedConv(n *node) value {
	y := n.as("Conv", 1, n.inputs[:min(3, len(n.inputs))]...)
	if n.has(3) {
		y = n.apply("Add", y, n.input(3))
	}
	return n.fusedActivation(y)
}

func fusedGemm(n *node) value { return n.fusedActivation(n.as("Gemm", 1, n.inputs...)) }

func (n *node) fusedActivation(x value) value {
	op := n.text("activation", "")
	if op == "" {
		return x
	}
	names, isKnown := fusedParameters[op]
	if !isKnown {
		tensor.Fail("kiln does not have its activation %s", quote(op))
	}
	source, listed := &onnxpb.Node{Op: op, Name: n.Name, Outputs: n.Outputs}, n.attribute("activation_params").GetFloats()
	for i, name := range names {
		if named := n.attribute("activation_" + name); named != nil {
			source.Attributes = append(source.Attributes, &onnxpb.Attribute{Name: name, F: named.F})
		} else if i < len(listed) {
			source.Attributes = append(source.Attributes, &onnxpb.Attribute{Name: name, F: &listed[i]})
		}
	}
	return operatorOf("", op)(&node{n.scope, source, []value{x}})
}
