package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

// Answer is what the network must give for the input that Probe makes from Seed.
type Answer struct {
	Seed          uint64
	Tolerance     float64   // as a share of the largest output
	BF16Tolerance float64   // if larger, for kernels that multiply in bfloat16
	Output        []float32 // an Excerpt
}

// Probe fills a sample with values from 0 to 1 that depend only on the seed.
func Probe(seed uint64, dst []float32) {
	random := rand.NewPCG(seed, seed)
	for i := range dst {
		dst[i] = float32(random.Uint64()>>40) / (1 << 24)
	}
}

// Excerpt returns at most 64 of a sample's outputs, spread evenly.
func Excerpt(output []float32) []float32 {
	excerpt := make([]float32, min(len(output), 64))
	for i := range excerpt {
		excerpt[i] = output[i*len(output)/len(excerpt)]
	}
	return excerpt
}

// Outcome is the result of the self-test on one set of kernels.
type Outcome struct {
	ISA   string
	Worst float64 // the largest error, as a share of the largest output
	Err   error
}

// SelfTest checks known answers on every set of kernels that this processor runs.
func SelfTest(network Network, file *weights.File, answers []Answer) []Outcome {
	var outcomes []Outcome
	for _, isa := range engine.Supported(network.Programs) {
		outcome := Outcome{ISA: isa}
		m, err := New(network, file, engine.Options{ISA: isa})
		if outcome.Err = err; err == nil {
			outcome.Worst, outcome.Err = m.Check(answers)
			m.Close()
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// checkBatch fills the widest vector with samples, and leaves one over.
const checkBatch = 17

// Check runs the answers' inputs alone and in a batch, since those may take
// different kernels. It returns the largest error.
func (m *Model) Check(answers []Answer) (worst float64, err error) {
	if len(answers) == 0 {
		return 0, errors.New("there are no known answers to check")
	}
	for _, count := range []int{1, max(checkBatch, len(answers))} {
		inputs, outputs := make([]float32, count*m.inputSize), make([]float32, count*m.outputSize)
		for i := range count {
			Probe(answers[i%len(answers)].Seed, inputs[i*m.inputSize:][:m.inputSize])
		}
		if err := m.Forward(outputs, inputs); err != nil {
			return worst, err
		}
		for i := range count {
			answer := answers[i%len(answers)]
			miss, allowed := Distance(Excerpt(outputs[i*m.outputSize:][:m.outputSize]), answer.Output), answer.Tolerance
			if m.ISA() == bf16Kernels {
				allowed = max(allowed, answer.BF16Tolerance)
			}
			if worst = max(worst, miss); !(miss <= allowed) {
				return worst, fmt.Errorf("sample %d of %d is off by %.2g, and %.2g is allowed", i+1, count, miss, allowed)
			}
		}
	}
	return worst, nil
}

// Distance returns the largest difference as a share of the largest value
// wanted. A NaN that is wanted counts as equal; any other gives NaN.
func Distance(got, want []float32) float64 {
	const smallest = 1e-2 // an output near zero is a difference of larger terms, and has their error
	if len(got) != len(want) {
		return math.Inf(1)
	}
	difference, scale := 0.0, smallest
	for i, w := range want {
		if !notFinite(w) {
			scale = max(scale, math.Abs(float64(w)))
		}
		if cmp.Compare(got[i], w) != 0 {
			difference = max(difference, math.Abs(float64(got[i])-float64(w)))
		}
	}
	return difference / scale
}
