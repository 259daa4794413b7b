package engine

import (
	"math"
	"sync"
)

// Scope is where an array lives, and which sample comes first in it.
type Scope uint8

// The scopes.
const (
	Weights     Scope = iota // shared and lasting; not by sample
	Slot                     // among the weights, with a copy for each task
	Whole                    // shared; all the samples of a batch
	Shard                    // a worker's; the samples of its task
	Chunk                    // a worker's; the samples now in a stage
	Scratch                  // a worker's, during one kernel
	Source                   // the caller's samples
	Destination              // the caller's results
	scopes
)

// Frame is a worker's place in a program.
type Frame struct {
	Observer Observer // may be nil
	Owner    any      // what the steps that are left to Go work for
	place

	memory   [scopes][]float32
	reversed bool       // see Program.Alternates
	lent     sync.Mutex // by a framePool
	_        [cacheLine]byte
}

// place is the current chunk.
type place struct {
	Samples   int
	Positions int // of all its samples, if they are ragged

	// The first of each in the arrays of a scope.
	sample, position [scopes]int
	// The first samples of the worker's next chunk and next shard. They are the current ones if it has none.
	nextChunk, nextShard int
	// starts holds where each sample of a ragged batch starts among its positions, and where the last ends.
	starts []int
}

// At returns the address of an array at the current sample, or task.
func (f *Frame) At(scope Scope, offset, stride int) *float32 {
	return &f.memory[scope][offset+f.sample[scope]*stride]
}

// AtNext is At for the worker's next chunk of the batch, which a kernel may fetch. To fetch
// another worker's samples would take them from the cache of the core that is using them.
func (f *Frame) AtNext(scope Scope, offset, stride int) *float32 {
	return &f.memory[scope][offset+f.nextChunk*stride]
}

// AtPosition is At for a ragged array, whose rows are the positions of one sample after another.
func (f *Frame) AtPosition(scope Scope, offset, stride int) *float32 {
	return &f.memory[scope][offset+f.position[scope]*stride]
}

func newFrame(p *Program, weights, whole []float32) *Frame {
	f := &Frame{}
	own := allocate(p.WorkerWords + p.ScratchWords)
	for _, fill := range p.Fills {
		for i := range fill.Words {
			own[fill.Offset+i] = math.Float32frombits(fill.Bits)
		}
	}
	f.memory = [scopes][]float32{Weights: weights, Slot: weights, Whole: whole, Shard: own, Chunk: own, Scratch: own[p.WorkerWords:]}
	return f
}

// NewFrame returns a frame with new memory for a program's weights, and for a whole batch.
func NewFrame(p *Program) *Frame { return newFrame(p, allocate(p.WeightWords), allocate(p.WholeWords)) }

// Sibling returns a frame for another worker, which shares the weights and the batch.
func (f *Frame) Sibling(p *Program) *Frame { return newFrame(p, f.memory[Weights], f.memory[Whole]) }

// Weights returns the memory of that scope.
func (f *Frame) Weights() []float32 { return f.memory[Weights] }

// Index returns the place in the batch of a sample of the current chunk.
func (f *Frame) Index(sample int) int { return f.sample[Whole] + sample }

// SeekAll makes a whole batch the current chunk.
func (f *Frame) SeekAll(samples int) { f.seek(0, 0, samples) }

// RunPart runs a task that is one part of a step, over a whole batch.
func (f *Frame) RunPart(step *Step, part, samples int) {
	f.sample[Slot] = part
	f.SeekAll(samples)
	f.runPart(step, part)
}

// RunShard runs a task that is one shard of a batch, through a phase. The next is as a Job has it.
func (f *Frame) RunShard(phase *Phase, task, next, samples int) {
	f.sample[Slot], f.nextShard = task, next*phase.Shard
	f.runShard(phase, task*phase.Shard, min(phase.Shard, samples-task*phase.Shard), (*Frame).runStep)
}

// seek moves to a chunk that starts some way into a shard.
func (f *Frame) seek(shard, into, samples int) {
	first := shard + into
	f.Samples, f.sample[Shard] = samples, into
	f.sample[Whole], f.sample[Source], f.sample[Destination] = first, first, first
	if f.starts != nil {
		start := f.starts[first]
		f.Positions, f.position[Shard], f.position[Whole] = f.starts[first+samples]-start, start-f.starts[shard], start
	}
}

func (f *Frame) runPart(step *Step, part int) {
	if f.Observer != nil {
		f.Observer(step, f, part)
	} else {
		step.Run(f, part)
	}
}

func (f *Frame) runStep(step *Step) {
	for part := range step.Parts {
		if f.reversed {
			part = step.Parts - 1 - part
		}
		f.runPart(step, part)
	}
}

// runShard takes samples through a phase, calling run for each step of each chunk.
func (f *Frame) runShard(phase *Phase, first, samples int, run func(*Frame, *Step)) {
	for s := range phase.Stages {
		stage := &phase.Stages[s]
		for done := 0; done < samples; done += stage.Chunk {
			f.seek(first, done, min(stage.Chunk, samples-done))
			if f.nextChunk = first + done + stage.Chunk; f.nextChunk >= first+samples {
				f.nextChunk = f.nextShard
			}
			for i := range stage.Steps {
				run(f, &stage.Steps[i])
			}
		}
	}
}
