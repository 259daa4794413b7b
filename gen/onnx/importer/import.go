// Package importer turns an ONNX model into a spec and its weights.
//
// It runs the graph on one symbolic sample. What does not depend on the sample
// is computed there and then. What does is a view: a layer, and for each ONNX
// value its place in that layer's result. Transposing, reshaping, slicing and
// padding only move those places, and the operator that next reads them finds
// the cheapest layers for the net effect, which are usually none.
package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/runtime/weights"
	"kiln/spec"
)

// Options records what an ONNX file leaves open.
type Options struct {
	Shape     []int     // of a sample, in the model's own order of axes
	Classes   []string  // instead of any that the model names
	Mean, Std []float64 // applied before the model: one value, or one per channel
	BGR       bool      // the model takes colours as B, G, R
}

// Result is an imported model.
type Result struct {
	Network *spec.Network
	Spec    []byte // the network as YAML
	Weights *weights.File
	Scaling string // a sentence on what callers are assumed to pass
}

const heading = "# Imported from ONNX.\n"

// File imports the model at path. Its errors start with that path.
func File(path string, options Options) (*Result, error) {
	source, err := open(path)
	if err != nil {
		return nil, err
	}
	return source.convert(options)
}

func (m *model) convert(options Options) (result *Result, err error) {
	if failure := tensor.Try(func() { result, err = m.result(options) }); failure != nil {
		err = failure
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.path, err)
	}
	return result, nil
}

func (m *model) result(options Options) (*Result, error) {
	port := m.inputPort(options.Shape)
	best := m.bestTranslation(port)
	if len(best.problems) > 0 {
		return nil, best.problems
	}
	network, tensors := best.network()
	network.Name = m.name()
	scaling := normalise(network.Input(), options) + m.takePixels(network, port, options)
	m.classify(network, tensors, options.Classes)

	// Reading the text back applies the language's own checks and limits.
	text := append([]byte(heading+"# Scaling: "+scaling+"\n"), spec.Format(network)...)
	checked, err := spec.Parse(SpecFile, text)
	if err != nil {
		return nil, fmt.Errorf("the model does not fit the spec language:\n%w", err)
	}
	file := &weights.File{Tensors: tensors}
	if !slices.Equal(port.sample, network.Input().CallShape()) {
		shape, _ := json.Marshal(port.sample)
		file.Metadata = map[string]string{onnxpb.InputShapeKey: string(shape)}
	}
	return &Result{checked, text, file, scaling}, nil
}

// bestTranslation finds the reading of the input's axes that needs the fewest
// copies: ONNX does not say which of them holds the channels.
func (m *model) bestTranslation(port port) *translation {
	var best *translation
	inputs := port.readings()
	for i := 0; i < len(inputs); i++ {
		t := m.translate(port, inputs[i])
		if best == nil || cmp.Or(len(t.problems)-len(best.problems), t.copies()-best.copies()) < 0 {
			best = t
		}
		if len(best.problems) == 0 && best.copies() == 0 {
			break
		}
		if i == 0 && t.firstImage != nil && t.firstImage.Size() == tensor.Size(port.sample) {
			inputs = append(inputs, spec.Input{Shape: t.firstImage}, spec.Input{Shape: t.firstImage, ChannelsLast: true})
		}
	}
	return best
}
