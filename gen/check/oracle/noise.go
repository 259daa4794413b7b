package oracle

import (
	"math"

	"kiln/spec"
)

// disturb imitates rounding: an error of its own for each value, and a smaller one that a
// channel shares, as the error of a mean is shared. Values that are what is left after larger
// terms cancel keep part of those terms' error.
func (p *Pass) disturb(values []float64, shape spec.Shape, terms []float64) {
	if p.options.Noise == 0 {
		return
	}
	sign := func() float64 { return float64(p.noise.IntN(2)*2 - 1) }
	shared, channel := make([]float64, shape[0]), channelOf(shape)
	for c := range shared {
		shared[c] = sign() / 4
	}
	size := p.options.Noise * max(Size(values), Size(terms)/8)
	for i, x := range values {
		if noise := size * (sign() + shared[channel(i)]); x != math.Floor(x) { // a whole number, such as an index or a relu's zero, is exact
			values[i] += noise
		}
	}
}

// Size returns the root mean square of values.
func Size(values []float64) float64 {
	return math.Sqrt(dot(values, values) / float64(max(len(values), 1)))
}
