package oracle

import (
	"math"
	"slices"

	"kiln/spec"
)

// disturb imitates rounding: an error of its own for each value, and a smaller one that a
// channel shares, as the error of a mean or a scale is shared.
func (p *Pass) disturb(values []float64, shape spec.Shape) {
	if p.options.Noise == 0 {
		return
	}
	sign := func() float64 { return float64(p.noise.IntN(2)*2 - 1) }
	shared := make([]float64, shape[0])
	for c := range shared {
		shared[c] = sign() / 4
	}
	if !slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		size, channel := p.options.Noise*math.Sqrt(dot(values, values)/float64(len(values))), channelOf(shape)
		for i, x := range values {
			if x != 0 { // a zero, from padding or a relu, is exact
				values[i] += size * (sign() + shared[channel(i)])
			}
		}
	}
}
