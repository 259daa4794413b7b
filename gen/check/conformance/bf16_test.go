package conformance

import (
	"slices"
	"testing"

	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/gen/compiler"
	"kiln/runtime/child/trial"
	"kiln/runtime/engine"
)

const (
	bf16Set   = "avx512bf16"
	bf16Noise = 0x1p-9 // half of the last of its 8 bits
)

func needBF16(t *testing.T) {
	if _, err := engine.Choose(bf16Set); err != nil {
		t.Skip(err)
	}
}

func checkInBF16(t *testing.T, k kernels) {
	k.noise = bf16Noise
	k.checkOutputs(t)
	onSomeDraw(t, k.trainingFaults)
	knownAnswers(k.net, randomspec.Weights(k.net, 0), true)(t, k)
}

func TestRandomNetworksInBF16(t *testing.T) {
	needBF16(t)
	var subjects []subject
	for _, seed := range seedsOf(t, *narrowSeeds) {
		subjects = append(subjects, subject{randomspec.Network(seed), checkInBF16})
	}
	for _, seed := range seedsOf(t, *narrowGraphSeeds) {
		subjects = append(subjects, subject{trainableGraph(seed), checkInBF16})
	}
	for some := range slices.Chunk(subjects, 25) {
		checkWith(t, some, compiler.Options{BF16: true, ISAs: []string{bf16Set}})
	}
}

// No kink lies in this network, so its errors are those of the products alone.
const smooth = `input: {shape: [66, 9, 9]}
layers:
  - conv: {filters: 96, kernel: 1, activation: tanh}
  - conv: {filters: 70, kernel: 3, stride: 2, padding: 1, activation: tanh}
  - flatten
  - dense: {units: 130, activation: tanh}
  - dense: {units: 5}
loss: mse
train: {optimizer: sgd, lr: 0.01, batch: 17}
`

func TestOnlyItsOwnKernelSetRoundsToBF16(t *testing.T) {
	needBF16(t)
	check := func(t *testing.T, k kernels) {
		tensors, batches := randomspec.Weights(k.net, 0), k.batches(0)[:1]
		pass := oracle.Forward(k.net, oracle.Widen(tensors), oracle.Float64s(batches[0].Input), oracle.Options{Training: true})
		predicted := k.run(t, trial.Job{Mode: trial.Predict, Weights: tensors, Batches: batches}).Batches[0].Output
		const first = "conv1.weight" // a step at a rate of 1 takes away its gradient, which has passed through every layer
		gradient := k.run(t, trial.Job{Mode: trial.Train, Weights: tensors, Batches: batches, Rate: 1}).Weights[first].Data
		for i, before := range tensors[first].Data {
			gradient[i] = before - gradient[i]
		}
		least, most := 0.0, tolerance
		if k.isa == bf16Set {
			least, most = tolerance, 0.02
		}
		for name, pair := range map[string][2][]float64{
			"the output":   {oracle.Float64s(predicted), pass.Output()},
			"the gradient": {oracle.Float64s(gradient), pass.Backward(oracle.Float64s(batches[0].Gradient)).Parameters[first]},
		} {
			worst, _ := distance(pair[0], pair[1])
			if share := worst / peak(pair[1]); share < least || share > most {
				t.Errorf("%s is off by %.1e, want from %g to %g", name, share, least, most)
			}
		}
	}
	checkWith(t, []subject{{parse(t, "smooth", smooth), check}}, compiler.Options{BF16: true, ISAs: []string{bf16Set, "avx512"}})
}
