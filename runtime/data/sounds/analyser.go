package sounds

import (
	"math"
	"math/bits"
)

// analyser measures a recording's power in bands of the mel scale. Its window is set in
// seconds and its bands in hertz, so every rate gives the same result without resampling.
type analyser struct {
	Recording
	*fourier
	window   []float64
	bands    []band
	offsets  []float64 // of each channel's zero
	frame    []float64 // a window of one channel, and then zeros
	spectrum []complex128
	power    []float64 // of each frequency that a band reads
}

// band is a weighted mean of neighbouring frequencies.
type band struct {
	first   int
	weights []float64
}

const windowSeconds = 0.032

func newAnalyser(r Recording, bands int, topHz float64) *analyser {
	length := int(math.Round(windowSeconds * float64(r.Rate)))
	a := &analyser{Recording: r, window: make([]float64, length), offsets: make([]float64, r.Channels)}
	a.fourier = fouriers[bits.Len(uint(length*4/3-1))]() // with padding, so that narrow bands have several frequencies
	a.frame, a.spectrum = make([]float64, a.size()), make([]complex128, a.size()/2)
	for i := range a.window {
		sine := math.Sin(math.Pi * (float64(i) + 0.5) / float64(length))
		a.window[i] = sine * sine / float64(length)
	}
	for channel := range a.offsets {
		sum := 0.0
		for i := channel; i < len(r.Samples); i += r.Channels {
			sum += float64(r.Samples[i])
		}
		a.offsets[channel] = sum / float64(len(r.Samples)/r.Channels)
	}
	edge := func(i int) float64 { return 700 * math.Expm1(math.Log1p(topHz/700)*float64(i)/float64(bands+1)) }
	reached := 0
	for i := range bands {
		b := a.triangle(edge(i), edge(i+1), edge(i+2))
		a.bands, reached = append(a.bands, b), max(reached, b.first+len(b.weights))
	}
	a.power = make([]float64, reached)
	return a
}

// triangle returns a band that is at least as wide as the window can tell apart. It is empty above half the rate.
func (a *analyser) triangle(low, peak, high float64) band {
	low, high = min(low, peak-1/windowSeconds), max(high, peak+1/windowSeconds)
	spacing := float64(a.Rate) / float64(a.size())
	b, sum := band{first: min(max(int(low/spacing), 0)+1, a.size()/2)}, 0.0
	for k := b.first; k < a.size()/2 && float64(k)*spacing < high; k++ {
		hertz := float64(k) * spacing
		weight := max(min((hertz-low)/(peak-low), (high-hertz)/(high-peak)), 1e-9)
		b.weights, sum = append(b.weights, weight), sum+weight
	}
	for k := range b.weights {
		b.weights[k] /= sum
	}
	return b
}

// add adds to dst each band's power round a moment. It sums the channels' powers, since their waves could cancel.
func (a *analyser) add(dst []float32, second float64) {
	start := int(math.Round(second*float64(a.Rate) - float64(len(a.window))/2))
	clear(a.power)
	for channel := range a.Channels {
		a.fillFrame(start, channel)
		a.addPowers(a.power, a.frame, a.spectrum)
	}
	for i, b := range a.bands {
		sum := 0.0
		for k, weight := range b.weights {
			sum += weight * a.power[b.first+k]
		}
		dst[i] += float32(sum)
	}
}

func (a *analyser) fillFrame(start, channel int) {
	frame, window, samples, channels, offset := a.frame[:len(a.window)], a.window, a.Samples, a.Channels, a.offsets[channel]
	clear(frame)
	for i, end := max(-start, 0), min(len(window), len(samples)/channels-start); i < end; i++ {
		frame[i] = (float64(samples[(start+i)*channels+channel]) - offset) * window[i]
	}
}
