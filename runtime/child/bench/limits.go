package bench

import (
	"sync"
	"time"

	"kiln/runtime/engine"
)

// Kernel is a generated kernel of one array.
type Kernel func(memory *float32, samples, part int)

// Limits are the kernels that each exhaust one thing that a core has.
type Limits struct {
	Peak          Kernel
	Read, Rewrite Kernel
	SweepWords    int // in a sample of those two
}

// Bandwidth is the bytes that a core moves in a second, while it sweeps memory of a size over and over.
type Bandwidth struct {
	Bytes     int
	ReadAlone float64
	// Every core is sweeping memory of its own.
	Read, Rewrite float64
}

func (l Limits) peak(window time.Duration) float64 {
	var memory [16]float32
	return measure(window, func() { l.Peak(&memory[0], 0, 0) })
}

// bandwidths tries sizes that on most machines are in L2, in L3, and in no cache.
func (l Limits) bandwidths(window time.Duration, threads int) (all []Bandwidth) {
	sizes := []int{256 << 10, 4 << 20, max(8, 128/threads) << 20}
	memories := make([][]float32, threads)
	for i := range memories { // as weights are, in huge pages
		memories[i] = engine.NewFrame(&engine.Program{WeightWords: sizes[len(sizes)-1] / wordBytes}).Weights()
		clear(memories[i]) // pages that were never written are all one page
	}
	for _, bytes := range sizes {
		rate := func(sweep Kernel, memories [][]float32) float64 {
			return float64(bytes) / measureTogether(window, memories, func(memory []float32) { sweep(&memory[0], bytes/wordBytes/l.SweepWords, 0) })
		}
		all = append(all, Bandwidth{Bytes: bytes, ReadAlone: rate(l.Read, memories[:1]), Read: rate(l.Read, memories), Rewrite: 2 * rate(l.Rewrite, memories)})
	}
	return all
}

// measureTogether returns the mean seconds of a call, while it is made on all the memories at once.
func measureTogether(window time.Duration, memories [][]float32, call func([]float32)) (mean float64) {
	var group sync.WaitGroup
	seconds := make([]float64, len(memories))
	for i, memory := range memories {
		group.Go(func() { seconds[i] = measure(window, func() { call(memory) }) })
	}
	group.Wait()
	for _, each := range seconds {
		mean += each / float64(len(seconds))
	}
	return mean
}
