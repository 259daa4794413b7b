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
	inputScales, scales := c.pass.weights[c.ParameterName(spec.InputScale)], c.pass.weights[c.ParameterName(spec.WeightScale)]
	input, weight := slices.Clone(c.inputs[0]), slices.Clone(c.weight)
	if c.ScalesEachPosition() {
		c.roundEachPosition(input, inputScales)
	} else {
		c.round(input, inputScales[0])
	}
	length := len(weight) / len(scales)
	for i := range weight {
		weight[i] *= scales[i/length]
	}
	c.inputs, c.weight = [][]float64{input}, weight
	return c
}

// shortcut returns what residual sums read in place of the input that a convolution shares.
func (p *Pass) shortcut(conv *spec.Layer) []float64 {
	step, worth := p.weights[conv.ParameterName(spec.InputScale)], p.weights[conv.ParameterName(spec.ShortcutScale)]
	values := slices.Clone(p.Values[conv.From[0]])
	if len(step) == 0 { // the trial of a network's head has no weights from before it
		return values
	}
	call{Layer: conv, pass: p}.round(values, step[0])
	for i := range values {
		values[i] *= worth[0] / step[0]
	}
	return values
}

func (c call) round(values []float64, step float64) {
	low, high := c.InputSteps()
	lean := min(max(tieMargin*c.pass.options.Noise*Size(values)/step, -mostLean), mostLean)
	for i, x := range values {
		values[i] = step * math.RoundToEven(min(max(x/step+lean, float64(low)), float64(high)))
	}
}

// roundEachPosition divides each channel, and then rounds each position with the step that just reaches its largest value.
func (c call) roundEachPosition(input, divisors []float64) {
	_, steps := c.InputSteps()
	positions, values := c.Inputs[0].Size()/len(divisors), make([]float64, len(divisors))
	for sample := range slices.Chunk(input, c.Inputs[0].Size()) {
		for position := range positions {
			peak := math.SmallestNonzeroFloat32
			for channel, divisor := range divisors {
				values[channel] = sample[channel*positions+position] / divisor
				peak = max(peak, math.Abs(values[channel]))
			}
			c.round(values, peak/float64(steps))
			for channel, x := range values {
				sample[channel*positions+position] = x
			}
		}
	}
}
