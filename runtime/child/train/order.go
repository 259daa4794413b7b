package train

import (
	"math/rand/v2"
	"slices"
)

// order gives the samples in the order in which an epoch visits them. That
// depends on the seed and the epoch alone, so a run can resume anywhere.
type order struct {
	samples []int32
	shuffle bool
	seed    uint64

	epoch   int
	current []int32      // nil before the first epoch
	next    chan []int32 // the following epoch's, shuffled meanwhile
}

func (o *order) of(epoch int) []int32 {
	switch {
	case !o.shuffle:
		return o.samples
	case o.current != nil && epoch == o.epoch:
		return o.current
	}
	if o.current != nil && epoch == o.epoch+1 {
		o.current = <-o.next
	} else {
		o.current = o.shuffled(epoch)
	}
	next := make(chan []int32, 1)
	o.epoch, o.next = epoch, next
	go func() { next <- o.shuffled(epoch + 1) }()
	return o.current
}

func (o *order) shuffled(epoch int) []int32 {
	samples := slices.Clone(o.samples)
	shuffle(samples, rand.New(rand.NewPCG(o.seed, uint64(epoch)+1))) // stream 0 is the split's
	return samples
}

func shuffle(samples []int32, random *rand.Rand) {
	random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
}
