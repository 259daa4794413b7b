// Package modeltest makes models that need no generated code, for tests.
package modeltest

import (
	"slices"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/model"
	"kiln/runtime/weights"
)

// Echo is an engine whose outputs are the first of each sample's inputs.
type Echo struct{ Inputs, Outputs int }

// Forward copies each sample's first values.
func (e Echo) Forward(dst, src []float32) error {
	for i := range len(src) / e.Inputs {
		copy(dst[i*e.Outputs:][:e.Outputs], src[i*e.Inputs:])
	}
	return nil
}

// ISA names the engine.
func (Echo) ISA() string { return "echo" }

// Close does nothing.
func (Echo) Close() {}

// Network returns a network with a flat output, which means what its activation makes it.
func Network(options data.Options) model.Network {
	meanings := map[string]model.Meaning{"sigmoid": model.Probabilities, "softmax": model.Distribution, "log_softmax": model.LogDistribution}
	shape := options.Shape
	if options.ChannelsLast {
		shape = slices.Concat(shape[1:], shape[:1])
	}
	if options.Inputs == nil {
		options.Inputs = []data.Port{{Name: "input", Type: data.Float32, Dims: append([]int{data.Batch}, shape...)}}
	}
	return model.Network{
		Name: "echo", Data: options, OutputShape: []int{options.Outputs}, Meaning: meanings[options.Activation],
		Outputs: []data.Port{{Name: "output", Type: data.Float32, Dims: []int{data.Batch, options.Outputs}}},
	}
}

// Weights returns a file that holds only an encoding, or nothing if that is nil.
func Weights(t testing.TB, encoding *data.Encoding) *weights.File {
	t.Helper()
	file := &weights.File{Metadata: map[string]string{}}
	if encoding != nil {
		if err := encoding.Save(file.Metadata); err != nil {
			t.Fatal(err)
		}
	}
	return file
}

// Start runs a network on Echo.
func Start(network model.Network, file *weights.File) (*model.Model, error) {
	return model.Wrap(Echo{data.RecordSize(network.Data.Inputs), data.RecordSize(network.Outputs)}, network, file)
}

// New returns a model on Echo. The encoding may be nil.
func New(t testing.TB, options data.Options, encoding *data.Encoding) *model.Model {
	t.Helper()
	m, err := Start(Network(options), Weights(t, encoding))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// WithPorts returns a model on Echo whose record of outputs is the start of its record of inputs.
func WithPorts(t testing.TB, inputs, outputs []data.Port) *model.Model {
	t.Helper()
	main := outputs[model.MainOutput(outputs)]
	network := Network(data.Options{Inputs: inputs, Shape: inputs[0].SampleShape(), Outputs: main.Size()})
	network.Outputs, network.OutputShape = outputs, main.SampleShape()
	m, err := Start(network, Weights(t, nil))
	if err != nil {
		t.Fatal(err)
	}
	return m
}
