// Package control walks a kernel for an assembly back end. It turns the loops
// into labels, branches and stepping pointers, in a few integer operations that
// each architecture spells in its own way.
package control

import (
	"kiln/asm/regalloc"
	"kiln/asm/vec"
)

// WordBytes is the size of a lane.
const WordBytes = 4

// Emitter writes one architecture's instructions. An H is a register or a
// stack slot. The integer operations take either, and may change the scratch register.
type Emitter[H any] interface {
	// Section starts straight code. An empty purpose only ends the last.
	Section(purpose string)
	// Instruction writes anything but the end of a loop or its beginning.
	Instruction(in *regalloc.Instr)

	InRegister(h H) bool
	Argument(index int, to H)
	Set(n int, to H)
	Copy(from, to H)
	Advance(n int, h H)
	// Index sets to = from + count*bytes.
	Index(from, count H, bytes int, to H)

	Mark(label string)
	Jump(label string)
	// CountDown takes one from a counter, and jumps unless that leaves zero.
	CountDown(counter H, label string)
	// SelectPart sets index to the kernel's part, and takes count from the part. It jumps unless index is from 0 to count-1.
	SelectPart(count int, index H, otherwise string)
	// NeedSamples jumps unless the kernel has count more samples than are done.
	NeedSamples(done H, count int, otherwise string)
}

// Frame is where a kernel keeps its integers.
type Frame[H any] struct {
	regalloc.Homes[H]
	Scratch     H // a register
	Part        H // the counter of a Part loop
	SamplesDone H
}

// Walker is the state of one kernel being written.
type Walker[H any] struct {
	emit      Emitter[H]
	program   *vec.Program
	stepping  vec.Pointers
	frame     Frame[H]
	open      []int // the positions of the enclosing loops
	inScratch int   // the pointer that the scratch register holds
}

const none = -1

// NewWalker starts a kernel.
func NewWalker[H any](emit Emitter[H], p *vec.Program, stepping vec.Pointers, frame Frame[H]) *Walker[H] {
	return &Walker[H]{emit: emit, program: p, stepping: stepping, frame: frame, inScratch: none}
}

// Walk writes the loading of the arguments, and then the code.
func (w *Walker[H]) Walk(code []*regalloc.Instr) {
	for arg := range w.program.Args {
		w.emit.Argument(arg, w.frame.Pointers[arg])
	}
	section := int32(none)
	for _, in := range code {
		if in.Op == vec.Begin || in.Op == vec.End {
			section = none
			w.emit.Section("")
			w.loop(in)
			continue
		}
		if in.Section != section {
			section = in.Section
			w.emit.Section(w.program.Sections[section])
		}
		w.emit.Instruction(in)
	}
	w.emit.Section("")
}

// Address returns the register and the displacement in bytes by which an
// instruction reaches memory. A pointer on the stack is brought into the scratch register.
func (w *Walker[H]) Address(in *regalloc.Instr) (base H, displacement int) {
	id, displacement := w.stepping.Base[in.At], WordBytes*in.Address.Offset.Const
	home := w.frame.Pointers[id]
	if w.emit.InRegister(home) {
		return home, displacement
	}
	if w.inScratch != id {
		w.emit.Copy(home, w.frame.Scratch)
		w.inScratch = id
	}
	return w.frame.Scratch, displacement
}

// InRegister reports whether an instruction reaches memory without the scratch register.
func (w *Walker[H]) InRegister(in *regalloc.Instr) bool {
	return w.emit.InRegister(w.frame.Pointers[w.stepping.Base[in.At]])
}

// ScratchChanged notes that an instruction has put something of its own in the scratch register.
func (w *Walker[H]) ScratchChanged() { w.inScratch = none }
