package arrays

import (
	"fmt"
	"math"

	"kiln/runtime/data"
)

// A network takes float32 and subtracts its input's mean itself, so numbers are rounded before they are centred.
// The checks here find a column or a channel that is too far from zero for its variation to outlast that.

// CheckPrecision is for the samples of a network's only input, whose shape CheckShape has accepted.
func (a *Array) CheckPrecision(e *data.Encoding) error {
	size, channels, stride := e.Size(), e.Shape[0], 1
	if !e.ChannelsLast {
		stride = size / channels
	}
	return a.checkPrecision(a.Shape[0], channels, e.InputStd(), func(sample int, visit func(channel, i int)) {
		for place := range size {
			visit(place/stride%channels, sample*size+place)
		}
	})
}

// CheckPrecision leaves out the padding. std is what the network divides each channel by, or nil.
func (s *Sequences) CheckPrecision(std []float64) error {
	return s.array.checkPrecision(len(s.Lengths), s.Channels(), std, func(sample int, visit func(channel, i int)) {
		for channel := range s.channels {
			for position := range s.Lengths[sample] {
				visit(channel, s.place(sample, channel, position))
			}
		}
	})
}

// checkPrecision checks every input of floats. Those of whole numbers are refused if float32 cannot hold them.
func (in *inputs) checkPrecision(e *data.Encoding, records *data.Records) error {
	std := e.InputStd()
	for i, a := range in.atPorts(e.Inputs) {
		port := &e.Inputs[i]
		if port.OnlyLengths() {
			continue
		}
		if port.Type == data.Float32 {
			if err := a.checkPrecisionAt(port, i, records, std); err != nil {
				return fmt.Errorf("for %q, %w", port.Name, err)
			}
		}
		std = nil // the weights record only the first input's
	}
	return nil
}

func (a *Array) checkPrecisionAt(port *data.Port, input int, records *data.Records, std []float64) error {
	if port.Ragged() {
		return a.sequencesAt(port, records).CheckPrecision(std)
	}
	// A port does not say at which end its channels are, but they are seldom the longer axis.
	channels, stride := port.Size(), 1
	if shape := port.SampleShape(); len(shape) > 1 {
		if channels = shape[len(shape)-1]; shape[0] <= channels {
			channels, stride = shape[0], port.Size()/shape[0]
		}
	}
	return a.checkPrecision(records.Samples, channels, std, func(sample int, visit func(channel, i int)) {
		records.EachRun(input, sample, func(first, place, count int) {
			for k := range count {
				visit((place+k)/stride%channels, first+k)
			}
		})
	})
}

// checkPrecision looks at samples from all over the array. walk visits the elements of one.
func (a *Array) checkPrecision(samples, channels int, std []float64, walk func(sample int, visit func(channel, i int))) error {
	if e := a.element; e.size < 4 || e.kind == 'f' && e.size == 4 {
		return nil
	}
	const mostValues, leastSamples = 1 << 20, 64
	size, all := data.Size(a.Shape)/samples, make([]rounding, channels)
	stride := samples/max(mostValues/size, leastSamples) | 1
	for sample := 0; sample < samples; sample += stride {
		walk(sample, func(channel, i int) { all[channel].add(a.Number(i)) })
	}
	noun := "channel"
	if channels == size {
		noun = "column"
	}
	for channel, r := range all {
		spread := r.Spread()
		if len(std) == channels { // the network may have learned from a wider range than these samples have
			spread = max(spread, std[channel])
		}
		if r.blurs(spread) {
			return fmt.Errorf("%s %d (counting from 0) goes from %.15g to %.15g, and that variation is lost in float32, which the network takes: it has steps of %g there; "+
				"subtract %.15[3]g from that %[1]s, in this file and in all later data, and run init and train again",
				noun, channel, r.Low, r.High, stepAt(r.Mean))
		}
	}
	return nil
}

// rounding sums up some values, and what float32 does to them.
type rounding struct {
	data.Moments
	squaredErrors float64
}

func (r *rounding) add(v float64) {
	r.Add(v)
	miss := float64(float32(v)) - v
	r.squaredErrors += miss * miss
}

// blurs reports whether the values vary, and rounding moves them by a good part of a spread.
func (r *rounding) blurs(spread float64) bool {
	const (
		mostShare = 0.05
		// No number below 256 is moved this far. There, digits past float32's are noise, as in a pixel that is all but white.
		leastError = 1e-5
	)
	return !r.IsConstant() && math.Sqrt(r.squaredErrors/float64(r.Count)) > max(mostShare*spread, leastError)
}

// stepAt returns the distance between neighbouring float32s of some size.
func stepAt(v float64) float64 {
	_, exponent := math.Frexp(v)
	return math.Ldexp(1, exponent-24)
}
