package learn

import (
	"math"

	"kiln/runtime/engine"
)

// These are the steps of training that programs leave to Go.

func trainerOf(f *engine.Frame) *Trainer { return f.Owner.(*Trainer) }

// Input has the batch write the current samples.
func Input(f *engine.Frame, to engine.View) {
	for i := range f.Samples {
		trainerOf(f).batch.Input(f.Index(i), f.Sample(&to, i)[:to.Size[2]])
	}
}

// Loss has the batch turn the current outputs into their gradients.
func Loss(f *engine.Frame, output, gradient engine.View) {
	for i := range f.Samples {
		trainerOf(f).batch.Loss(f.Index(i), f.Sample(&output, i)[:output.Size[2]], f.Sample(&gradient, i)[:output.Size[2]])
	}
}

// Dropout draws a layer's mask, which depends on the seed, the step and the
// sample's place in the batch.
func Dropout(f *engine.Frame, mask engine.View, layer int, rate float64) {
	update := &trainerOf(f).update
	threshold, keep := int64(rate*(1<<drawBits)), math.Float32bits(float32(1/(1-rate)))
	var state uint64
	current := -1
	f.EachPosition(mask, func(sample int, channels []float32) {
		if sample != current {
			current, state = sample, mix(mix(mix(update.Seed)+uint64(update.Step))+uint64(layer)<<32+uint64(sample))
		}
		state = drawMask(channels, state, threshold, keep)
	})
}

const drawBits = 21 // so that each random word gives three draws

// drawMask sets each value to keep, or to 0 if its draw is under the threshold. It returns the generator's next state.
func drawMask(values []float32, state uint64, threshold int64, keep uint32) uint64 {
	factor := func(draws uint64) float32 {
		return math.Float32frombits(keep & uint32((threshold-1-int64(draws&(1<<drawBits-1)))>>63))
	}
	for ; len(values) >= 3; values = values[3:] {
		state += golden
		draws := mix(state)
		values[0], values[1], values[2] = factor(draws), factor(draws>>drawBits), factor(draws>>(2*drawBits))
	}
	if len(values) > 0 {
		state += golden
	}
	for i := range values {
		values[i] = factor(mix(state) >> (i * drawBits))
	}
	return state
}

const golden = 0x9e3779b97f4a7c15

// mix is the output function of the SplitMix64 generator.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Clip writes the factor that holds the norm of all gradients to a limit,
// given the sums of their squares.
func Clip(f *engine.Frame, factor engine.View, limit float64, squares ...engine.View) {
	total := 0.0
	for i := range squares {
		for _, x := range f.Sample(&squares[i], 0)[:squares[i].Size[2]] {
			total += float64(x)
		}
	}
	f.Sample(&factor, 0)[0] = float32(min(1, limit/(math.Sqrt(total)+1e-6)))
}
