package arm64

import (
	"fmt"

	"kiln/asm/listing"
)

const integerBytes = 8

// home is an integer register or, if it has a slot, a word of the stack.
type home struct{ register, slot int }

func (h home) String() string { return fmt.Sprint("R", h.register) }

// R18 is the system's, and R27 to R30 are Go's.
var (
	scratch, spare = home{register: 0}, home{register: 1}
	constantsBase  = home{register: 26}
	// Anchors take the first of these that they need, up to mostAnchors, and pointers and counters have the rest.
	integerRegisters = registers(2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22, 23, 24, 25)
)

const mostAnchors = 15

func registers(numbers ...int) (homes []home) {
	for _, number := range numbers {
		homes = append(homes, home{register: number})
	}
	return homes
}

// read returns a register that holds an integer.
func (f *function) read(h home) home {
	if f.InRegister(h) {
		return h
	}
	f.Copy(h, scratch)
	return scratch
}

// write has compute put an integer in a register, from which it goes home.
func (f *function) write(h home, compute func(to home)) {
	if f.InRegister(h) {
		compute(h)
		return
	}
	compute(scratch)
	f.Copy(scratch, h)
}

// The methods below are the integer operations of a control.Emitter.

func (f *function) InRegister(h home) bool { return h.slot == 0 }

func (f *function) Argument(index int, to home) {
	f.write(to, func(to home) { f.line("MOVD p%d+%d(FP), %v", index, integerBytes*index, to) })
}

func (f *function) Set(n int, to home) {
	f.write(to, func(to home) { f.line("MOVD $%d, %v", n, to) })
}

func (f *function) Copy(from, to home) {
	switch {
	case !f.InRegister(to):
		f.file.listing.Instruction("MOVD "+f.read(from).String()+", "+listing.Hole, onStack(to.slot))
	case !f.InRegister(from):
		f.file.listing.Instruction("MOVD "+listing.Hole+", "+to.String(), onStack(from.slot))
		f.file.listing.Reloaded(to.String())
	default:
		f.line("MOVD %v, %v", from, to)
	}
}

func (f *function) Advance(n int, h home) {
	f.read(h)
	f.write(h, func(r home) { f.line("ADD $%d, %v", n, r) })
}

func (f *function) Index(from, count home, bytes int, to home) {
	f.Set(bytes, spare)
	f.line("MUL %v, %v", f.read(count), spare)
	from = f.read(from)
	f.write(to, func(to home) { f.line("ADD %v, %v, %v", spare, from, to) })
}

func (f *function) Mark(label string) { f.file.listing.Label(label) }

func (f *function) Jump(label string) { f.line("B %s", label) }

func (f *function) CountDown(counter home, label string) {
	f.read(counter)
	f.write(counter, func(r home) { f.line("SUBS $1, %v", r) })
	f.line("BNE %s", label)
}

func (f *function) SelectPart(count int, index home, otherwise string) {
	part := fmt.Sprintf("part+%d(FP)", integerBytes*(f.pointers+1))
	f.line("MOVD %s, %v", part, spare)
	f.Copy(spare, index)
	f.line("SUBS $%d, %v", count, spare)
	f.line("MOVD %v, %s", spare, part)
	f.line("BHS %s", otherwise)
}

func (f *function) NeedSamples(done home, count int, otherwise string) {
	f.line("MOVD samples+%d(FP), %v", integerBytes*f.pointers, spare)
	f.line("SUB %v, %v", f.read(done), spare)
	f.line("CMP $%d, %v", count, spare)
	f.line("BLT %s", otherwise)
}
