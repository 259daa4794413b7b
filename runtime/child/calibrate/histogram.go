package calibrate

import (
	"iter"
	"math"
)

// Histogram counts magnitudes by their exponent and the first 7 bits of their
// fraction. It so covers any range, to within 1%, in one pass.
type Histogram [1 << (31 - droppedBits)]uint64

const (
	droppedBits = 16
	leastNormal = 0x01 << (23 - droppedBits)
	infinity    = 0xff << (23 - droppedBits)
)

// Add counts values.
func (h *Histogram) Add(values []float32) {
	for _, x := range values {
		h[math.Float32bits(x)<<1>>(droppedBits+1)]++
	}
}

// Bins yields, in rising order, the least magnitude of each bin that has any,
// and its count. It leaves out zeros and what is not finite.
func (h *Histogram) Bins() iter.Seq2[float64, uint64] {
	return func(yield func(float64, uint64) bool) {
		for bin := uint32(leastNormal); bin < infinity; bin++ {
			if h[bin] > 0 && !yield(float64(math.Float32frombits(bin<<droppedBits)), h[bin]) {
				return
			}
		}
	}
}
