package describe

import (
	"slices"

	"kiln/gen/check/oracle"
	"kiln/gen/parameters"
	"kiln/runtime/model"
	"kiln/runtime/weights"
	"kiln/spec"
)

const (
	// tolerance leaves room for float32 rounding through a deep network, and none for a wrong kernel.
	tolerance = 1e-3

	mostAnswers = 4
	budget      = 200e6 // operations, past which the slow oracle gives fewer answers
)

// Narrow numbers are allowed a few times what noise in every layer does to the oracle's own answers.
const (
	int8Noise  = 5e-6 // flips every rounding that float32's errors could
	bf16Noise  = 0x1p-8
	margin     = 5
	leastMoves = 8 // outputs to see disturbed, lest all of them move little by chance
)

// Answers returns known answers for the self-test. They come from the oracle,
// which shares no code with the kernels.
func Answers(net *spec.Network, tensors weights.Tensors, bf16 bool) ([]model.Answer, error) {
	if err := parameters.Check(net, tensors); err != nil {
		return nil, err
	}
	q := questions{net, oracle.Widen(tensors), min(max(budget/(1+net.Operations()), 1), mostAnswers)}
	exact := q.outputs(0)
	allowed := model.Answer{Tolerance: tolerance}
	if tensors.QuantisedLayers() != nil {
		moved := q.moved(exact, int8Noise)
		if moved < 3*tolerance { // later roundings can hide a few flips, and yet not the kernels' own
			moved = max(moved, q.moved(exact, 40*int8Noise))
		}
		allowed.Tolerance += margin * moved
	}
	if bf16 {
		allowed.BF16Tolerance = tolerance + margin*q.moved(exact, bf16Noise)
	}
	answers := slices.Repeat([]model.Answer{allowed}, len(exact))
	for i, output := range exact {
		answers[i].Seed, answers[i].Output = uint64(i), output
	}
	return answers, nil
}

// questions are the first few probes, put to the oracle.
type questions struct {
	net     *spec.Network
	weights oracle.Tensors
	count   int
}

func (q questions) outputs(noise float64) [][]float32 {
	outputs, input := make([][]float32, q.count), make([]float32, q.net.InputSize())
	for i := range outputs {
		model.Probe(uint64(i), input)
		pass := oracle.Forward(q.net, q.weights, oracle.Float64s(input), oracle.Options{Noise: noise})
		outputs[i] = model.Excerpt(oracle.Float32s(pass.Output()))
	}
	return outputs
}

// moved returns how far noise, or its opposite, takes any output from the exact one.
func (q questions) moved(exact [][]float32, noise float64) (farthest float64) {
	for seen := 0; seen < leastMoves; noise *= 1.25 {
		for i, output := range slices.Concat(q.outputs(noise), q.outputs(-noise)) {
			if distance := model.Distance(output, exact[i%q.count]); distance > farthest {
				farthest = distance
			}
			seen += len(output)
		}
	}
	return farthest
}
