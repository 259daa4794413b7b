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
	Samples  int      // in the current chunk
	Observer Observer // may be nil
	Owner    any      // what the steps that are left to Go work for

	memory   [scopes][]float32
	position [scopes]int
	// reversed alternates, so that a run starts with the weights that the last
	// one left in cache. In one order, weights a little too large would all miss.
	reversed bool
	lent     sync.Mutex // by a framePool
	_        [cacheLine]byte
}

// At returns the address of an array at the current sample, or task.
func (f *Frame) At(scope Scope, offset, stride int) *float32 {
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
func (f *Frame) Index(sample int) int { return f.position[Whole] + sample }

// SeekAll makes a whole batch the current chunk.
func (f *Frame) SeekAll(samples int) { f.seek(0, 0, samples) }

// RunPart runs a task that is one part of a step, over a whole batch.
func (f *Frame) RunPart(step *Step, part, samples int) {
	f.position[Slot] = part
	f.SeekAll(samples)
	f.runPart(step, part)
}

// RunShard runs a task that is one shard of a batch, through a phase.
func (f *Frame) RunShard(phase *Phase, task, samples int) {
	f.position[Slot] = task
	f.runShard(phase, task*phase.Shard, min(phase.Shard, samples-task*phase.Shard), (*Frame).runStep)
}

// seek moves to a chunk that starts some way into a shard.
func (f *Frame) seek(shard, into, samples int) {
	f.Samples, f.position[Shard] = samples, into
	f.position[Whole], f.position[Source], f.position[Destination] = shard+into, shard+into, shard+into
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
			for i := range stage.Steps {
				run(f, &stage.Steps[i])
			}
		}
	}
}

// View places an array whose axes are sample, row, column and channel.
type View struct {
	Scope  Scope
	Offset int
	Size   [3]int // of one sample
	Stride [4]int
}

// Sample returns memory that starts at a sample of the current chunk.
func (f *Frame) Sample(v *View, i int) []float32 {
	return f.memory[v.Scope][v.Offset+(f.position[v.Scope]+i)*v.Stride[0]:]
}

// EachPosition calls visit with the channels of each position of the current chunk,
// which must be next to each other in memory.
func (f *Frame) EachPosition(v View, visit func(sample int, channels []float32)) {
	for i := range f.Samples {
		memory := f.Sample(&v, i)
		for y := range v.Size[0] {
			for x := range v.Size[1] {
				visit(f.Index(i), memory[y*v.Stride[1]+x*v.Stride[2]:][:v.Size[2]])
			}
		}
	}
}
