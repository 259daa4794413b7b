// Package describe works out what the generator tells runtime/model about a network.
package describe

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"kiln/gen/dataset"
	"kiln/gen/oracle"
	"kiln/gen/parameters"
	"kiln/runtime/model"
	"kiln/runtime/weights"
	"kiln/spec"
)

// Network returns everything but the Programs, which the compiler makes.
func Network(net *spec.Network) model.Network {
	digest := sha256.Sum256(spec.Format(net))
	network := model.Network{
		Name:        net.Name,
		Data:        dataset.Options(net),
		OutputShape: net.Output().Shape,
		Digest:      hex.EncodeToString(digest[:]),
	}
	for _, layer := range net.Layers {
		network.Parameters += layer.ParameterCount()
	}
	return network
}

const (
	// tolerance leaves room for float32 rounding through a deep network, and none for a wrong kernel.
	tolerance = 1e-3

	mostAnswers = 4
	budget      = 200e6 // operations, past which the slow oracle gives fewer answers
)

// Answers returns known answers for the self-test. They come from the oracle,
// which shares no code with the kernels.
func Answers(net *spec.Network, tensors weights.Tensors) ([]model.Answer, error) {
	if err := parameters.Check(net, tensors); err != nil {
		return nil, err
	}
	operations := 1
	for _, layer := range net.Layers {
		operations += layer.Operations()
	}
	answers := make([]model.Answer, min(max(budget/operations, 1), mostAnswers))
	size := net.Input.Shape.Size()
	inputs := make([]float32, len(answers)*size)
	for i := range answers {
		model.Probe(uint64(i), inputs[i*size:][:size])
	}
	outputs := slices.Collect(slices.Chunk(oracle.Float32s(oracle.Predict(net, oracle.Widen(tensors), inputs)), net.Output().Shape.Size()))
	for i, output := range outputs {
		answers[i] = model.Answer{Seed: uint64(i), Tolerance: tolerance, Output: model.Excerpt(output)}
	}
	return answers, nil
}
