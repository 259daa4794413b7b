package train

import (
	"math"
	"math/rand/v2"
)

// split holds out a share of the samples, and as nearly as possible the same
// share of each class. Every class keeps a sample to train on. Both parts are
// in file order; labels may be nil.
func split(count int, labels []int32, share float64, seed uint64) (training, heldOut []int32) {
	held := make([]bool, count)
	if share > 0 {
		share = max(share, 1/float64(count))
		random := rand.New(rand.NewPCG(seed, 0))
		seen, taken := 0, 0
		for _, members := range byClass(count, labels) {
			// Rounding the running total lets small classes add up to their share.
			seen += len(members)
			take := max(0, min(int(math.Round(share*float64(seen)))-taken, len(members)-1))
			shuffle(members, random)
			for _, sample := range members[:take] {
				held[sample] = true
			}
			taken += take
		}
	}
	training = make([]int32, 0, count)
	for sample, out := range held {
		if out {
			heldOut = append(heldOut, int32(sample))
		} else {
			training = append(training, int32(sample))
		}
	}
	return training, heldOut
}

func byClass(count int, labels []int32) [][]int32 {
	var classes [][]int32
	for sample := range count {
		class := 0
		if labels != nil {
			class = int(labels[sample])
		}
		for class >= len(classes) {
			classes = append(classes, nil)
		}
		classes[class] = append(classes[class], int32(sample))
	}
	return classes
}
