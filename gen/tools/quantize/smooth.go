package quantize

import (
	"math"
	"slices"

	"kiln/runtime/order"
)

// channelScales returns what to divide each input channel by, and multiply its weights by, so that the two
// share the burden of an outlying channel equally. The idea is SmoothQuant's (Xiao and others, 2023).
func channelScales(peaks, weights []float32) []float32 {
	const tiny = 0x1p-40
	weightPeaks := make([]float32, len(peaks))
	for i, w := range weights {
		weightPeaks[i%len(peaks)] = max(weightPeaks[i%len(peaks)], w, -w)
	}
	// A channel that was quiet in calibration need not stay so, and one with no weights must not hide the others' range.
	leastPeak, leastWeight := max(order.Median(slices.Clone(peaks)), tiny), max(order.Median(slices.Clone(weightPeaks))/1024, tiny)
	scales := make([]float32, len(peaks))
	for c, peak := range peaks {
		scales[c] = float32(math.Sqrt(float64(max(peak, leastPeak)) / float64(max(weightPeaks[c], leastWeight))))
	}
	return scales
}
