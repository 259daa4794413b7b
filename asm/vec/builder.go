// Package vec is the language that kernels are written in: vector operations
// in counted loops, on affine addresses. The packages amd64, arm64 and portable
// lower it, so that each kernel is written once for every instruction set.
package vec

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"kiln/asm/target"
)

// Program is the body of a kernel, func(pointers..., samples, part int).
type Program struct {
	ISA    target.Set
	Args   int // pointers
	Parts  int // independent pieces of work; a call does one
	Values int // one more than the highest Value
	Code   []Instr
	Cold   bool // the code itself is unlikely to be in cache
	// Sections says what each section of the code is for. The first is all that has no section of its own.
	Sections []string
}

// Builder writes a Program.
type Builder struct {
	target.Set
	program  Program
	buffers  []any
	section  int32
	depth    int
	counting bool // parts are counted, and not written
}

// NewBuilder starts a kernel for an instruction set.
func NewBuilder(set target.Set) *Builder {
	return &Builder{Set: set, program: Program{ISA: set, Values: 1, Sections: []string{"compute"}}}
}

// CountParts returns how many parts a kernel has, without running their bodies.
func CountParts(set target.Set, kernel func(*Builder)) int {
	b := NewBuilder(set)
	b.counting = true
	kernel(b)
	return max(b.program.Parts, 1)
}

// Finish returns the kernel, and the buffer that each argument stands for.
func (b *Builder) Finish() (*Program, []any) {
	b.program.Args = len(b.buffers)
	b.program.Parts = max(b.program.Parts, 1)
	b.program.removeUnused()
	return &b.program, b.buffers
}

// Pointer returns the start of a buffer, which is any comparable token. Each
// distinct one becomes an argument.
func (b *Builder) Pointer(buffer any) Address {
	if !slices.Contains(b.buffers, buffer) {
		b.buffers = append(b.buffers, buffer)
	}
	return Address{Arg: slices.Index(b.buffers, buffer)}
}

// Section names the code that body writes. It changes nothing that runs: the back
// ends show the name, and look for repeats of a section's straight code.
func (b *Builder) Section(purpose string, body func()) {
	outer := b.section
	b.section, b.program.Sections = int32(len(b.program.Sections)), append(b.program.Sections, purpose)
	body()
	b.section = outer
}

func (b *Builder) emit(in Instr) {
	in.Section = b.section
	b.program.Code = append(b.program.Code, in)
}

func (b *Builder) define(in Instr) Value {
	in.Dst = Value(b.program.Values)
	b.program.Values++
	b.emit(in)
	return in.Dst
}

// Do returns a new value, op applied to args.
func (b *Builder) Do(op Op, args ...Value) Value { return b.DoWith(op, 0, args...) }

// DoWith is Do for an operation that takes an Imm.
func (b *Builder) DoWith(op Op, imm int, args ...Value) Value {
	in := Instr{Op: op, Imm: imm}
	copy(in.Args[:], args)
	return b.define(in)
}

// Update overwrites dst, which is how a loop carries a value between turns.
func (b *Builder) Update(dst Value, op Op, args ...Value) { b.UpdateWith(dst, op, 0, args...) }

// UpdateWith is Update for an operation that takes an Imm.
func (b *Builder) UpdateWith(dst Value, op Op, imm int, args ...Value) {
	in := Instr{Op: op, Dst: dst, Imm: imm}
	copy(in.Args[:], args)
	b.emit(in)
}

// Const returns x in every lane.
func (b *Builder) Const(x float64) Value { return b.Word(math.Float32bits(float32(x))) }

// Word returns some bits in every lane.
func (b *Builder) Word(bits uint32) Value { return b.define(Instr{Op: Const, Imm: int(bits)}) }

// Load reads a vector.
func (b *Builder) Load(from Address) Value { return b.LoadFirst(from, b.Lanes) }

// LoadFirst reads the first lanes of a vector and touches no memory after them.
func (b *Builder) LoadFirst(from Address, lanes int) Value {
	return b.define(Instr{Op: Load, Address: from, Imm: lanes % b.Lanes})
}

// Broadcast reads one word into every lane.
func (b *Builder) Broadcast(from Address) Value {
	return b.define(Instr{Op: Broadcast, Address: from})
}

// BroadcastWords reads two or four words, and repeats them through a vector.
func (b *Builder) BroadcastWords(from Address, words int) Value {
	return b.define(Instr{Op: Broadcast, Address: from, Imm: words})
}

// Store writes a vector.
func (b *Builder) Store(to Address, v Value) { b.StoreFirst(to, v, b.Lanes) }

// StorePast writes an aligned vector straight to memory.
func (b *Builder) StorePast(to Address, v Value) {
	b.emit(Instr{Op: Store, Address: to, Args: [4]Value{v}, Imm: PastCache})
}

// StoreFirst writes the first lanes of a vector.
func (b *Builder) StoreFirst(to Address, v Value, lanes int) {
	b.emit(Instr{Op: Store, Address: to, Args: [4]Value{v}, Imm: lanes % b.Lanes})
}

// removeUnused drops instructions whose results nothing reads.
func (p *Program) removeUnused() {
	used := make([]bool, p.Values)
	used[0] = true
	defined := make([]bool, p.Values)
	for i := range p.Code { // a later turn of a loop may read what it updates
		dst := p.Code[i].Dst
		used[dst], defined[dst] = used[dst] || defined[dst], true
	}
	kept := len(p.Code)
	for i := len(p.Code) - 1; i >= 0; i-- {
		if in := &p.Code[i]; used[in.Dst] {
			for _, arg := range in.Args {
				used[arg] = true
			}
			kept--
			p.Code[kept] = *in
		}
	}
	p.Code = p.Code[kept:]
}

// Parameters returns the kernel's parameter list in Go.
func (p *Program) Parameters() string {
	names := make([]string, p.Args)
	for i := range names {
		names[i] = fmt.Sprintf("p%d", i)
	}
	return strings.Join(names, ", ") + " *float32, samples, part int"
}
