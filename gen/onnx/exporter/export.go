// Package exporter writes a network and its weights as an ONNX model.
package exporter

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"kiln/gen/emit/dataset"
	"kiln/gen/onnx/onnxpb"
	"kiln/runtime/data"
	"kiln/runtime/weights"
	"kiln/spec"
)

// Opset 17 is the first with LayerNormalization, and runtimes since 2022 read it.
const opset, irVersion = 17, 8

// Model returns an ONNX file that computes what the network's Forward does,
// for any number of samples. The weights must fit the network.
func Model(network *spec.Network, file *weights.File) ([]byte, error) {
	metadata, err := metadataOf(network, file)
	if err != nil {
		return nil, err
	}
	g := newGraph(network.Name, file.Tensors)
	results := map[*spec.Layer]string{network.Input().Layer: g.input(*network.Input(), file.Metadata[onnxpb.InputShapeKey])}
	for _, l := range network.Layers {
		inputs := make([]string, len(l.From))
		for i, from := range l.From {
			inputs[i] = results[from]
		}
		g.scope = l.Name
		results[l] = g.activation(l.Activation, g.layer(l, inputs))
	}
	g.output(results[network.Output()], network.Output().Shape)

	model := &onnxpb.Model{IrVersion: irVersion, Producer: "kiln", Graph: g.Graph, Opsets: []*onnxpb.Opset{{Version: opset}}}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		model.Metadata = append(model.Metadata, &onnxpb.Entry{Key: key, Value: metadata[key]})
	}
	if size := proto.Size(model); size > math.MaxInt32 {
		return nil, fmt.Errorf("the model would take %d MiB, and an ONNX file holds 2048", size>>20)
	}
	return proto.Marshal(model)
}

// metadataOf lists the classes, and passes on what training learned about the data.
func metadataOf(network *spec.Network, file *weights.File) (map[string]string, error) {
	encoding, err := data.Load(file.Metadata, dataset.Options(network))
	if err != nil {
		return nil, err
	}
	metadata := map[string]string{}
	if encoding.Classes != nil {
		classes, _ := json.Marshal(encoding.Classes)
		metadata[onnxpb.ClassesKey] = string(classes)
	}
	if describePictures(metadata, encoding) || encoding.Trained() {
		err = encoding.Save(metadata)
	}
	return metadata, err
}

// input declares the model's input, and returns it with its channels first and normalised.
func (g *graph) input(input spec.Input, importedShape string) string {
	passed := input.Shape
	if input.ChannelsLast {
		passed = slices.Concat(passed[1:], passed[:1])
	}
	x, declared := inputName, passed
	// The spec may have been given another size since the import.
	if original := (spec.Shape{}); json.Unmarshal([]byte(importedShape), &original) == nil &&
		len(original) > 0 && slices.Min(original) > 0 && original.Size() == passed.Size() {
		x, declared = g.reshape(x, passed), original
	}
	g.Inputs = []*onnxpb.Value{batched(inputName, declared)}
	if rank := len(passed); input.ChannelsLast && rank > 1 {
		x = g.node("Transpose", []string{x}, ints("perm", []int{0, rank, 1, 2}[:rank+1]...))
	}
	if input.Mean != nil {
		x = g.apply("Sub", x, g.floats("mean", byChannel(input.Shape), input.Mean...))
		x = g.apply("Div", x, g.floats("std", byChannel(input.Shape), input.Std...))
	}
	return x
}

func (g *graph) output(x string, shape spec.Shape) {
	if len(g.Nodes) == 0 || g.Nodes[len(g.Nodes)-1].Outputs[0] != x {
		g.apply("Identity", x)
	}
	g.Nodes[len(g.Nodes)-1].Outputs[0] = outputName
	g.Outputs = []*onnxpb.Value{batched(outputName, shape)}
}

func batched(name string, shape spec.Shape) *onnxpb.Value {
	dims := []*onnxpb.Dimension{{Name: "batch"}}
	for _, size := range shape {
		dims = append(dims, &onnxpb.Dimension{Size: int64(size)})
	}
	return &onnxpb.Value{Name: name, Type: &onnxpb.Type{
		Tensor: &onnxpb.TensorType{Element: onnxpb.Element_FLOAT, Shape: &onnxpb.Shape{Dims: dims}},
	}}
}
