package learn

import "kiln/runtime/engine"

// poorGuess is the squared distance from the mean, in variances, past which float32's sums are not trusted.
const poorGuess = 16

// MomentChannels are taken together, since they share a cache line.
const MomentChannels = 16

// Moments writes each channel's mean and variance over the batch, given the averages of the values' distance
// from a guess and of its square. Where the guess was poor, as in the first steps on data with a large mean,
// their difference has lost the variance, and it goes back to the values. Each part has some of the channels.
func Moments(f *engine.Frame, mean, variance, values, guess, distance, square engine.View, eps float64, parts, part int) {
	for first := part * MomentChannels; first < distance.Size[2]; first += parts * MomentChannels {
		run := func(v *engine.View) []float32 {
			return f.Channels(v, 0, 0, 0)[first:min(first+MomentChannels, distance.Size[2])]
		}
		means, variances, guesses, squares := run(&mean), run(&variance), run(&guess), run(&square)
		poor := make([]int, 0, MomentChannels)
		for c, d := range run(&distance) {
			means[c], variances[c] = guesses[c]+d, max(squares[c]-d*d, 0)
			if d*d > poorGuess*(variances[c]+float32(eps)) {
				poor = append(poor, c)
			}
		}
		if len(poor) > 0 {
			exactMoments(f, &values, first, poor, means, variances)
		}
	}
}

// exactMoments corrects some channels of a run that starts at first. Their means are nearly right.
func exactMoments(f *engine.Frame, values *engine.View, first int, channels []int, means, variances []float32) {
	var sums, squares [MomentChannels]float64
	for sample := range f.Samples {
		image := f.Sample(values, sample)[first:]
		for y := range values.Size[0] {
			for x := range values.Size[1] {
				position := image[y*values.Stride[1]+x*values.Stride[2]:]
				for _, c := range channels {
					d := float64(position[c]) - float64(means[c])
					sums[c], squares[c] = sums[c]+d, squares[c]+d*d
				}
			}
		}
	}
	count := float64(f.Samples * values.Size[0] * values.Size[1])
	for _, c := range channels {
		offset := sums[c] / count
		means[c], variances[c] = float32(float64(means[c])+offset), float32(max(squares[c]/count-offset*offset, 0))
	}
}
