package learn

import "kiln/runtime/engine"

// poorGuess is the squared distance from the mean, in variances, past which float32's sums are not trusted.
const poorGuess = 16

// Moments writes each channel's mean and variance over the batch, given the averages of the values' distance
// from a guess and of its square. Where the guess was poor, as in the first steps on data with a large mean,
// their difference has lost the variance, and it goes back to the values.
func Moments(f *engine.Frame, mean, variance, values, guess, distance, square engine.View, eps float64) {
	vector := func(v *engine.View) []float32 { return f.Channels(v, 0, 0, 0) }
	means, variances, guesses, distances, squares := vector(&mean), vector(&variance), vector(&guess), vector(&distance), vector(&square)
	for c, d := range distances {
		means[c], variances[c] = guesses[c]+d, max(squares[c]-d*d, 0)
		if d*d > poorGuess*(variances[c]+float32(eps)) {
			means[c], variances[c] = exactMoments(f, &values, c, float64(means[c]))
		}
	}
}

func exactMoments(f *engine.Frame, values *engine.View, channel int, nearMean float64) (mean, variance float32) {
	var sum, squares float64
	for sample := range f.Samples {
		image := f.Sample(values, sample)[channel:]
		for y := range values.Size[0] {
			for x := range values.Size[1] {
				d := float64(image[y*values.Stride[1]+x*values.Stride[2]]) - nearMean
				sum, squares = sum+d, squares+d*d
			}
		}
	}
	count := float64(f.Samples * values.Size[0] * values.Size[1])
	offset := sum / count
	return float32(nearMean + offset), float32(max(squares/count-offset*offset, 0))
}
