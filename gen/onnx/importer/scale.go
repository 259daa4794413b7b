package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// affine adds, subtracts, multiplies or divides a signal and a constant of several values.
func (n *node) affine(op string, shape []int, x, y value) value {
	c, constantSecond := y.(tensor.Tensor)
	if !constantSecond {
		c, x = x.(tensor.Tensor), y
	}
	switch {
	case op == "Sub" && constantSecond:
		op, c = "Add", c.Map(func(c float64) float64 { return -c })
	case op == "Sub":
		op, x = "Add", n.apply("Neg", x)
	case op == "Div" && constantSecond:
		op, c = "Mul", c.Map(func(c float64) float64 { return 1 / c })
	case op == "Div":
		op, x = "Mul", n.activated(x, spec.Activation{Name: spec.Reciprocal})
	}
	v, l, values := n.byChannel(spec.Scale, n.viewOf(x), c, shape)
	if l.tensors[spec.Weight] = values; op == "Add" {
		l.tensors[spec.Weight], l.tensors[spec.Bias] = values.Map(func(float64) float64 { return 1 }), values
	}
	return n.resultOf(v, x)
}

func prelu(n *node) value {
	slope := n.constant(1)
	if n.opset < 7 && len(slope.Shape) == 1 { // before broadcasting, slopes were by channel
		slope = n.aligned(slope, 1).(tensor.Tensor)
	}
	if len(slope.Data) == 1 {
		return n.activated(n.input(0), leaky(slope.Item()))
	}
	v, l, values := n.byChannel(spec.PReLU, n.view(0), slope, shapeOf(n.input(0)))
	l.Name, l.tensors[spec.Weight] = n.layerName(1), values
	return n.resultOf(v, n.input(0))
}

// byChannel adds a layer that takes a number for each channel, and returns its
// result and those numbers. If the constant varies within a channel, the layer
// works on the flattened values, each of which is a channel.
func (b *builder) byChannel(kind spec.Kind, v view, constant tensor.Tensor, shape []int) (view, *layer, tensor.Tensor) {
	v.places = v.places.Expand(shape)
	v = b.compact(v)
	values, from := inLayerOrder(v, constant.Expand(shape).Reshape(shape...)).Data, v.layer
	channels := tensor.Generate(from.Shape[:1], func(c int) float64 { return values[c*from.Shape[1:].Size()] })
	if slices.Equal(channels.Reshape(from.Shape[0], 1).Expand([]int{from.Shape[0], from.Shape[1:].Size()}).Data, values) {
		l := b.then(from, spec.Layer{Kind: kind})
		return v.with(l), l, channels
	}
	l := b.then(b.reshape(from, spec.Shape{len(values)}), spec.Layer{Kind: kind})
	l.isCopy = true
	return v.with(b.reshape(l, from.Shape)), l, tensor.Vector(constant.Element, values)
}

// inLayerOrder sorts values that go with those of a compact view into the order of its layer.
func inLayerOrder(v view, values tensor.Tensor) tensor.Tensor {
	sorted := make([]float64, len(values.Data))
	for i, place := range v.places.Data {
		sorted[int(place)] = values.Data[i]
	}
	return tensor.Tensor{Shape: v.layer.Shape, Data: sorted}
}
