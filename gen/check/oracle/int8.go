package oracle

import (
	"math"
	"slices"

	"kiln/spec"
)

// Noise also leans every rounding one way, by more than the noise that inputs have
// gathered. So between them, it and its negative flip each rounding that is in doubt.
const (
	tieMargin = 8
	mostLean  = 0.01 // of a step: larger noise flips plenty by itself
)

// quantised returns the call with its input and weights at the values that their whole steps stand for.
func (c call) quantised() call {
	step, scales := c.pass.weights[c.ParameterName(spec.InputScale)][0], c.pass.weights[c.ParameterName(spec.WeightScale)]
	low, high := c.InputSteps()
	input, weight := slices.Clone(c.inputs[0]), slices.Clone(c.weight)
	lean := min(max(tieMargin*c.pass.options.Noise*Size(input)/step, -mostLean), mostLean)
	for i, x := range input {
		input[i] = step * math.RoundToEven(min(max(x/step+lean, float64(low)), float64(high)))
	}
	length := len(weight) / len(scales)
	for i := range weight {
		weight[i] *= scales[i/length]
	}
	c.inputs, c.weight = [][]float64{input}, weight
	return c
}
