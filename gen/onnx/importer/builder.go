package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/runtime/weights"
	"kiln/spec"
)

// layer is a spec.Layer with its weights. Its Name is only a wish until the end.
type layer struct {
	spec.Layer
	from    []*layer
	tensors map[spec.Role]tensor.Tensor
	isCopy  bool // it only rearranges values
}

// refused is the kind of a layer that stands in for an unsupported node.
const refused spec.Kind = "refused"

// builder collects the layers of a network.
type builder struct {
	input      spec.Input
	source     *layer // stands for the input
	layers     []*layer
	counting   []float64  // 0, 1, 2, ...: the places of every view that is in order
	firstImage spec.Shape // what the first window slides over
}

func (b *builder) start(input spec.Input) {
	b.input, b.source = input, &layer{Layer: spec.Layer{Shape: input.Shape}}
}

func (b *builder) add(l *layer) *layer {
	if tensor.Size(l.Shape) == 0 {
		tensor.Fail("its result is empty")
	}
	b.layers = append(b.layers, l)
	return l
}

// then adds a layer that reads from, and has its shape unless it gives one.
func (b *builder) then(from *layer, definition spec.Layer, more ...*layer) *layer {
	if definition.Shape == nil {
		definition.Shape = from.Shape
	}
	return b.add(&layer{Layer: definition, from: append([]*layer{from}, more...), tensors: map[spec.Role]tensor.Tensor{}})
}

func (b *builder) activate(from *layer, activation spec.Activation) *layer {
	return b.then(from, spec.Layer{Kind: spec.Identity, Activation: activation})
}

// mix adds the layer that multiplies the channels at each position by a
// matrix, which has a row for each new channel.
func (b *builder) mix(from *layer, matrix tensor.Tensor) *layer {
	definition := spec.Layer{Kind: spec.Dense, Shape: slices.Concat(matrix.Shape[:1], from.Shape[1:])}
	if len(from.Shape) > 1 {
		definition.Kind, definition.Groups, definition.Window = spec.Conv, 1, spec.Window{point, point}
	}
	l := b.then(from, definition)
	l.tensors[spec.Weight] = matrix
	return l
}

// finish makes v the network's output.
func (b *builder) finish(v view) {
	v = b.compact(v)
	flat, last := spec.Shape{len(v.places.Data)}, v.layer
	if !b.inOrder(v) || last.Shape[0] == flat[0] {
		last = b.arrange(v, flat)
	}
	b.tidy(last)
}

// copies counts the layers that only rearrange values.
func (b *builder) copies() (count int) {
	for _, l := range b.layers {
		if l.isCopy {
			count++
		}
	}
	return count
}

// network returns the finished layers and their weights.
func (b *builder) network() (*spec.Network, weights.Tensors) {
	b.name()
	b.input.Layer = &b.source.Layer
	network, tensors := &spec.Network{Inputs: []*spec.Input{&b.input}}, weights.Tensors{}
	network.Outputs = []*spec.Output{spec.OutputOf(&b.layers[len(b.layers)-1].Layer)}
	for _, l := range b.layers {
		for _, from := range l.from {
			l.From, l.Inputs = append(l.From, &from.Layer), append(l.Inputs, from.Shape)
		}
		l.Activation = rounded(l.Activation)
		if l.Kind == spec.Dense || l.Kind == spec.Conv || l.Kind == spec.Scale {
			_, l.Bias = l.tensors[spec.Bias]
		}
		network.Layers = append(network.Layers, &l.Layer)
		for _, parameter := range l.Parameters() {
			values := l.tensors[parameter.Role].Reshape(parameter.Shape...).Data
			t := weights.Tensor{Shape: parameter.Shape, Data: make([]float32, len(values))}
			for i, value := range values {
				t.Data[i] = float32(value)
			}
			if tensors[parameter.Name] = t; !t.Finite() {
				tensor.Fail("the weights that would be %s hold NaN or infinity", parameter.Name)
			}
		}
	}
	return network, tensors
}
