package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/runtime/child/trial"
)

// TestEdges covers what random values never meet: ties, NaN, infinities and indices out of range.
func TestEdges(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	ties, extremes := []float32{-1, 0, 1, 1}, []float32{-inf, -1, 0, 1, 2, 3, 4, inf}
	indices := []float32{-18, -17, -1, 0, 2, 16, 17, 1e9, -1e20, nan}
	var subjects []subject
	for _, c := range []struct {
		name, layers, outputs string
		values                []float32
		trains                bool
	}{
		{"ties", edgeChoices + ", argmax: {from: a}, argmax: {from: a, axis: 2}", edgeChosen + ", argmax1, argmax2", ties, true},
		{"infinities", edgeChoices + ", argmax: {from: a}, argmax: {from: a, axis: 2}", edgeChosen + ", argmax1, argmax2", extremes, true},
		{"not a number", edgeChoices, edgeChosen, append(extremes, 5, 6, 7, 8, 9, nan), false},
		{"indices", "gather: {from: [a, b]}, one_hot: {from: b, classes: 17}", "gather1, one_hot1", indices, true},
		{"looking up", "one_hot: {from: b, classes: 17}, conv: {filters: 3, kernel: 1}", "conv1", append(indices, 0.5), false},
	} {
		net := parse(t, c.name, fmt.Sprintf("inputs: {a: {shape: [17, 2, 3]}, b: {shape: [17]}}\nlayers: [%s]\noutputs: [%s]", c.layers, c.outputs))
		if c.trains {
			net.Train = plainTraining()
		}
		subjects = append(subjects, subject{net, drawnFrom(c.values)})
	}
	checkAll(t, subjects)
}

const (
	edgeChoices = `max: {from: [a, b]}, min: {from: [b, a]}, where: {from: [b, a, b]},
  reduce: {from: a, by: max, axes: [0, 2]}, reduce: {from: a, by: min, axes: [1, 2]},
  compare: {from: [a, b], is: less_or_equal}, compare: {from: [a, b], is: not_equal}, compare: {from: [a, b], is: greater}`
	edgeChosen = "max1, min1, where1, reduce1, reduce2, compare1, compare2, compare3"
)

// drawnFrom checks outputs, and gradients if the network trains, on inputs that take only some values.
func drawnFrom(values []float32) func(*testing.T, kernels) {
	return func(t *testing.T, k kernels) {
		const samples = 5
		batch := trial.Batch{Input: make([]float32, samples*k.net.InputSize()), Gradient: randomspec.Values(samples*k.net.OutputSize(), 0)}
		random, tensors := rand.New(rand.NewPCG(0, 0)), randomspec.Weights(k.net, 0)
		for i := range batch.Input {
			batch.Input[i] = values[random.IntN(len(values))]
		}
		pass := oracle.Forward(k.net, oracle.Widen(tensors), oracle.Float64s(batch.Input), oracle.Options{})
		job := trial.Job{Mode: trial.Predict, Weights: tensors, Batches: []trial.Batch{batch}}
		expect(t, "output", k.run(t, job).Batches[0].Output, pass.Output(), 1e-6)
		if job.Mode = trial.Gradients; k.net.Train != nil {
			expect(t, "gradient", k.run(t, job).Batches[0].Gradients[trial.Input], pass.Backward(oracle.Float64s(batch.Gradient)).Input, 1e-6)
		}
	}
}
