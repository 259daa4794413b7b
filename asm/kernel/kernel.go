// Package kernel turns descriptors of array computations into vector programs.
// It knows shapes and strides, and nothing of layers.
//
// Every array has four axes. For activations they are sample, row, column and
// channel; for weights, tap row, tap column, input channel and filter. Vectors
// run along the last axis, and lanes past its end hold values that nothing reads.
package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// Descriptor says what one kernel computes.
type Descriptor interface {
	generate(g *generator)
}

// Kernel is a generated kernel.
type Kernel struct {
	*vec.Program
	Buffers []any // the View.Buffer of each argument
	Scratch int   // words that the Scratch buffer needs
	// Reordered says that some product sums its depths in an order which depends on its tile.
	Reordered bool
}

// Scratch is the buffer that a kernel uses during one call.
type Scratch struct{}

// Argument is a buffer whose address the kernel's caller chooses for each call. It is numbered from 0.
type Argument int

// Next is a buffer from the samples on that the kernel's next call will have. It is only fetched.
type Next struct{ Buffer any }

// Schedule says how a kernel divides its work.
type Schedule struct {
	Parts      int  // about how many independent parts to make
	ByChannel  bool // cut the parts along the last axis, not through the image
	Microbatch int  // how many samples to take together, so that they share weights
	Varying    bool // the samples are many, and differ in number from call to call
	Chunk      int  // how many samples a call usually has, if it is one of a worker's series of calls
	Ahead      []Fetch
	// AnyCount says that calls bring any number of samples, often one, and that no bit of a sample's results may depend on that.
	AnyCount bool
	Cold     bool // as vec.Program has it
	// Grid, if set, stands for Parts and ByChannel. It is the size of each part, in multiples
	// of the core's Traits.Grain and of whole vectors. A size of 0 leaves its axis whole.
	Grid [4]int
	// Sequential has every product sum its depths one after another. Its results
	// then have the bits of any kernel for that descriptor which is not Reordered.
	Sequential bool
}

// Fetch is memory to bring into the cache for a later kernel.
type Fetch struct {
	Buffer        any
	Offset, Words int
	Written       bool // as vec.Stream has it
}

// Generate writes the kernel for a descriptor.
func Generate(set target.Set, d Descriptor, schedule Schedule) Kernel {
	g := &generator{Builder: vec.NewBuilder(set), schedule: schedule}
	var ahead []vec.Stream
	for _, f := range schedule.Ahead {
		ahead = append(ahead, vec.Stream{Start: g.Pointer(f.Buffer).Plus(f.Offset), Count: f.Words, Stride: 1, Written: f.Written})
	}
	g.Prefetching(ahead, schedule.Chunk, func() { d.generate(g) })
	program, buffers := g.Finish()
	program.Cold = schedule.Cold
	return Kernel{Program: program, Buffers: buffers, Scratch: g.scratch, Reordered: g.reordered}
}

// Parts returns how many parts Generate would make, and writes none of them.
func Parts(set target.Set, d Descriptor, schedule Schedule) int {
	return vec.CountParts(set, func(b *vec.Builder) { d.generate(&generator{Builder: b, schedule: schedule}) })
}

type generator struct {
	*vec.Builder
	schedule  Schedule
	scratch   int
	reordered bool
}

// View places an array in a buffer.
type View struct {
	Buffer any // a comparable token; each distinct one is an argument of the kernel
	Offset int
	// Stride is in words, and zero repeats a value along an axis. Vectors are
	// contiguous, so for them the last stride applies to their first lane only.
	Stride  [4]int
	Exact   bool // the last vector's spare lanes may not be touched
	Far     bool // it is unlikely to be in this core's cache
	Batch   bool // it holds the samples of every worker
	Bypass  bool // its vectors are aligned, and are stored past the cache
	updated bool // weights that an epilogue stores, and other cores may hold
	// Half says that positions are half a vector apart. An epilogue touches only
	// its own half; a kernel's core may read the next position into spare lanes,
	// so half a vector past the last must be readable.
	Half bool
	// PerWord, if above 1, is how many channels share a word. An epilogue reads and
	// stores them packed at the start of a vector, and a Conv takes the words as channels.
	PerWord int
	// Slots, if above 1, is how many copies of the array there are, SlotWords apart.
	// An epilogue reads their total, and writes to them all.
	Slots, SlotWords int
}

// inPanels reports whether memory runs through all positions of one vector
// before the next, as that of weights does.
func (v View) inPanels() bool { return v.Stride[3] > 1 }

// panelWords returns the memory of weights that have some filters.
func (v View) panelWords(set target.Set, filters int) int { return v.Stride[3] * set.Padded(filters) }

// point is a position on the four axes.
type point [4]vec.Index

func (p point) plus(q point) point {
	for axis := range p {
		p[axis] = p[axis].Add(q[axis], 1)
	}
	return p
}

func (g *generator) at(v View, p point) vec.Address {
	address := g.Pointer(v.Buffer).Plus(v.Offset)
	for axis, i := range p {
		address = address.Add(i, v.Stride[axis])
	}
	return address
}

// scratchAt returns the address of words of scratch that start at offset.
func (g *generator) scratchAt(offset, words int) vec.Address {
	g.scratch = max(g.scratch, offset+words)
	return g.Pointer(Scratch{}).Plus(offset)
}

// recurring makes a section of a step that is unrolled many times, so that assembly can hold it once. In Go
// its values would have to be passed, so there it stays in the section round it.
func (g *generator) recurring(purpose string, body func()) {
	if g.Assembly {
		g.Section(purpose, body)
	} else {
		body()
	}
}

func (g *generator) clear(start vec.Address, words int) {
	g.Tiles(words, 4*g.Lanes, func(first vec.Index, size int) {
		zero := g.Const(0)
		g.vectors(span{first, size}, func(i vec.Index, _ int) { g.Store(start.Add(i, 1), zero) })
	})
}
