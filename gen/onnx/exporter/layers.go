package exporter

import (
	"slices"

	"kiln/spec"
)

// layer writes a layer up to its activation.
func (g *graph) layer(l *spec.Layer, inputs []string) string {
	x, all := inputs[0], slices.Concat(inputs, g.parameters(l))
	switch l.Kind {
	case spec.Dense:
		return g.node("Gemm", all, integer("transB", 1))
	case spec.Conv:
		g.disconnect(l)
		return g.node("Conv", all, append(windowAttributes(axesOf(l)), integer("group", l.Groups))...)
	case spec.MaxPool:
		return g.maxPool(l, x)
	case spec.AvgPool:
		return g.averagePool(l, x)
	case spec.GlobalAvgPool:
		return g.apply("Flatten", g.apply("GlobalAveragePool", x))
	case spec.GlobalMaxPool:
		return g.apply("Flatten", g.apply("GlobalMaxPool", x))
	case spec.BatchNorm:
		return g.node("BatchNormalization", all, float("epsilon", l.Eps), float("momentum", 1-l.Momentum))
	case spec.LayerNorm:
		return g.node("LayerNormalization", all, float("epsilon", l.Eps))
	case spec.Add:
		for _, term := range inputs[1:] {
			x = g.apply("Add", x, term)
		}
		return x
	case spec.Sub:
		return g.apply("Sub", inputs...)
	case spec.Mul:
		if len(l.Inputs[1]) < len(l.Shape) {
			return g.apply("Mul", x, g.reshape(inputs[1], byChannel(l.Shape)))
		}
		return g.apply("Mul", inputs...)
	case spec.Concat:
		return g.node("Concat", inputs, integer("axis", 1))
	case spec.Flatten:
		if rank := len(l.Inputs[0]); l.ChannelsLast && rank > 1 {
			x = g.node("Transpose", inputs, ints("perm", append([]int{0, 2, 3}[:rank], 1)...))
		}
		return g.apply("Flatten", x)
	case spec.Reshape:
		return g.reshape(x, l.Shape)
	case spec.DepthToSpace:
		return g.depthToSpace(l, x)
	case spec.Pad:
		return g.pad(x, axesOf(l), 0)
	case spec.Scale:
		if x = g.apply("Mul", all[:2]...); l.Bias {
			return g.apply("Add", x, all[2])
		}
		return x
	case spec.PReLU:
		return g.apply("PRelu", all...)
	case spec.Dropout, spec.Identity:
		return x
	}
	panic("exporter: no ONNX for the layer kind " + l.Kind)
}

// disconnect zeroes the stored weights that a connection table leaves out, as
// ONNX has no such table and a weights file from elsewhere may hold others.
func (g *graph) disconnect(l *spec.Layer) {
	if l.Connections == nil {
		return
	}
	stored := g.Initializers[len(g.Initializers)-len(l.Parameters())]
	channels, taps := l.Inputs[0][0], l.Window[0].Kernel*l.Window[1].Kernel
	kept := make([]float32, len(stored.Floats))
	for filter, read := range l.Connections {
		for _, channel := range read {
			at := (filter*channels + channel) * taps
			copy(kept[at:], stored.Floats[at:at+taps])
		}
	}
	stored.Floats = kept
}
