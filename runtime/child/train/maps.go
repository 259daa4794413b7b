package train

import (
	"math"
	"sync"

	"kiln/runtime/data"
)

// A map has so many values that the losses of one sample, in float64, would cost more than a small network.

// mapWork is the memory that one map's loss needs.
type mapWork struct {
	truth, answers     []int32
	tops, sums, masses []float32 // for each position
	powers             []float32 // for each value
}

var mapWorks = sync.Pool{New: func() any { return new(mapWork) }}

// ofMap is ofValues for classes or labels at every position. It finds the target in gradient.
func (o *objective) ofMap(output, gradient []float32, scale float64) outcome {
	w := mapWorks.Get().(*mapWork)
	defer mapWorks.Put(w)
	threshold := float32(0.5)
	if o.logits {
		threshold = 0
	}
	w.truth = data.Decide(w.truth[:0], gradient, o.channels, o.softmax, 0.5)
	w.answers = data.Decide(w.answers[:0], output, o.channels, o.softmax, threshold)
	hits := 0.0
	for i, answer := range w.answers {
		hits += count(answer == w.truth[i])
	}
	o.soften(gradient)
	each := 1 / float64(len(output)/o.channels)
	var loss float64
	switch {
	case o.softmax && o.logits:
		loss = each * w.crossEntropy(output, gradient, o.channels, float32(scale*each))
	case o.softmax:
		loss = each * o.loss(output, gradient, scale*each)
	case o.logits:
		loss = binaryCrossEntropyOfMap(output, gradient, float32(scale/float64(len(output)))) / float64(len(output))
	default:
		loss = o.loss(output, gradient, scale)
	}
	return outcome{loss, 1, hits / float64(len(w.answers))}
}

// crossEntropy returns the sum over the positions. It goes channel by channel, which is the order in memory.
func (w *mapWork) crossEntropy(output, gradient []float32, channels int, scale float32) (loss float64) {
	positions := len(output) / channels
	w.tops = append(w.tops[:0], output[:positions]...)
	w.sums, w.masses = append(w.sums[:0], make([]float32, positions)...), append(w.masses[:0], make([]float32, positions)...)
	w.powers = append(w.powers[:0], output...)
	tops, sums, masses := w.tops[:positions], w.sums[:positions], w.masses[:positions]
	for first := positions; first < len(output); first += positions {
		for i, logit := range output[first:][:positions] {
			tops[i] = max(tops[i], logit)
		}
	}
	for first := 0; first < len(output); first += positions {
		powers, targets := w.powers[first:][:positions], gradient[first:][:positions]
		for i, logit := range powers {
			gap := tops[i] - logit
			powers[i] = decay(gap)
			sums[i] += powers[i]
			masses[i] += targets[i]
			loss += float64(targets[i] * gap)
		}
	}
	var logs logSum
	for i, sum := range sums {
		if masses[i] == 1 {
			logs.add(sum)
		} else {
			loss += float64(masses[i]) * math.Log(float64(sum))
		}
		masses[i] /= sum
	}
	for first := 0; first < len(output); first += positions {
		powers, targets := w.powers[first:][:positions], gradient[first:][:positions]
		for i, power := range powers {
			targets[i] = scale * (masses[i]*power - targets[i])
		}
	}
	return loss + logs.total()
}

// binaryCrossEntropyOfMap returns the sum over the values.
func binaryCrossEntropyOfMap(output, gradient []float32, scale float32) (loss float64) {
	var logs logSum
	for i, logit := range output {
		size := float32(math.Abs(float64(logit)))
		tail := decay(size)
		logs.add(1 + tail)
		loss += float64((logit+size)/2 - logit*gradient[i])
		probability := [2]float32{1, tail}[math.Float32bits(logit)>>31] / (1 + tail)
		gradient[i] = scale * (probability - gradient[i])
	}
	return loss + logs.total()
}

// logSum sums the logarithms of numbers from 1 up, and takes few, by multiplying them first.
type logSum struct{ sum, excess float64 } // the product so far is 1 + excess

func (l *logSum) add(x float32) {
	if l.excess = l.excess*float64(x) + (float64(x) - 1); l.excess > 1e200 {
		l.sum, l.excess = l.total(), 0
	}
}

func (l *logSum) total() float64 { return l.sum + math.Log1p(l.excess) }

// decay returns exp(-x) for x of 0 or more, within a few roundings, and no less than exp(-50), which keeps gradients normal numbers.
func decay(x float32) float32 {
	const ln2High, ln2Low = 0.693359375, math.Ln2 - 0.693359375 // the first has so few bits that its multiples are exact
	if x > 50 {
		x = 50
	}
	halvings := int32(x*math.Log2E + 0.5)
	r := float32(halvings)*ln2High - x + float32(halvings)*ln2Low
	series := 1 + r*(1+r*(1.0/2+r*(1.0/6+r*(1.0/24+r*(1.0/120+r*(1.0/720))))))
	return series * math.Float32frombits(uint32(127-halvings)<<23)
}
