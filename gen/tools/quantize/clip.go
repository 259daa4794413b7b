package quantize

import (
	"math"
	"slices"

	"kiln/runtime/child/calibrate"
)

// inputScale returns the step with which whole numbers up to steps stand for
// the magnitudes with the least squared error. A lower limit clips more of the
// large ones, and rounds all the others more finely.
func inputScale(histogram *calibrate.Histogram, steps int) float32 {
	var magnitudes, counts []float64
	for magnitude, count := range histogram.Bins() {
		magnitudes, counts = append(magnitudes, magnitude), append(counts, float64(count))
	}
	if magnitudes == nil { // only zeros were seen, which any scale keeps
		return 1 / float32(steps)
	}
	best, least := 0.0, math.Inf(1)
	for _, limit := range slices.Backward(magnitudes) {
		step, clipped, rounded := limit/float64(steps), 0.0, 0.0
		for i, x := range magnitudes {
			switch {
			case x >= limit:
				clipped += counts[i] * (x - limit) * (x - limit)
			case x < step/2:
				rounded += counts[i] * x * x
			default:
				rounded += counts[i] * step * step / 12
			}
		}
		if clipped >= least { // and it only grows
			break
		}
		if clipped+rounded < least {
			best, least = step, clipped+rounded
		}
	}
	return float32(best)
}
