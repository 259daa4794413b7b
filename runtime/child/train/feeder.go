package train

import (
	"runtime"

	"kiln/runtime/data"
)

// A network with small samples takes a step in a few microseconds, on one core,
// and would spend a third of that waiting for shuffled rows to come from memory.
const (
	smallSample = 128     // values
	largeSet    = 1 << 18 // values, past which a set does not stay in the cache
	blockValues = 1 << 17
)

// feeder copies the samples of coming batches into blocks, on another core.
type feeder struct {
	set     *data.Set
	size    int // values in a sample
	samples int // in a block: a whole number of batches

	current, spare *block
	filled         chan struct{} // closed once spare is; nil if it is not being filled
}

// block is a stretch of an epoch's samples, in the order of their use.
type block struct {
	epoch, first int
	inputs       []float32
	classes      []int32
}

// newFeeder returns nil if a feeder would not help.
func newFeeder(job *Job, set *data.Set) *feeder {
	size := set.Encoding.Size()
	samples := blockValues / size / job.Batch * job.Batch
	if !job.Shuffle || job.Options.Augment != (data.Augment{}) || runtime.GOMAXPROCS(0) == 1 ||
		size > smallSample || set.Len*size < largeSet || samples == 0 {
		return nil
	}
	newBlock := func() *block { return &block{-1, 0, make([]float32, samples*size), make([]int32, samples)} }
	return &feeder{set: set, size: size, samples: samples, current: newBlock(), spare: newBlock()}
}

// from returns the inputs and classes from a position in an epoch's order on.
func (f *feeder) from(epoch int, order []int32, position int) (inputs []float32, classes []int32) {
	first := position - position%f.samples
	if f.current.epoch != epoch || f.current.first != first {
		f.advance(epoch, order, first)
	}
	return f.current.inputs[(position-first)*f.size:], f.current.classes[position-first:]
}

func (f *feeder) advance(epoch int, order []int32, first int) {
	if f.filled != nil {
		<-f.filled
	}
	f.current, f.spare, f.filled = f.spare, f.current, nil
	if f.current.epoch != epoch || f.current.first != first {
		f.fill(f.current, epoch, order, first)
	}
	if next, spare, filled := first+f.samples, f.spare, make(chan struct{}); next < len(order) {
		f.filled = filled
		go func() {
			f.fill(spare, epoch, order, next)
			close(filled)
		}()
	}
}

func (f *feeder) fill(b *block, epoch int, order []int32, first int) {
	const overlapped = 32 // cache misses
	samples := order[first:min(first+f.samples, len(order))]
	for i, sample := range samples {
		if i%overlapped == 0 {
			f.set.Prefetch(samples[i:min(i+overlapped, len(samples))])
		}
		f.set.Sample(int(sample), b.inputs[i*f.size:][:f.size])
	}
	gatherClasses(b.classes, f.set, samples)
	b.epoch, b.first = epoch, first
}
