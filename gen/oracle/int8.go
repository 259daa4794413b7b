package oracle

import (
	"math"
	"slices"

	"kiln/spec"
)

// quantised returns the call with its input and weights at the values that their whole steps stand for.
func (c call) quantised() call {
	step, scales := c.pass.weights[c.ParameterName(spec.InputScale)][0], c.pass.weights[c.ParameterName(spec.WeightScale)]
	low, high := c.InputSteps()
	input, weight := slices.Clone(c.inputs[0]), slices.Clone(c.weight)
	if c.From[0] == nil { // the results of layers have their noise already
		c.pass.disturb(input, c.Inputs[0], nil)
	}
	for i, x := range input {
		input[i] = step * math.RoundToEven(min(max(x/step, float64(low)), float64(high)))
	}
	length := len(weight) / len(scales)
	for i := range weight {
		weight[i] *= scales[i/length]
	}
	c.inputs, c.weight = [][]float64{input}, weight
	return c
}
