package amd64

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"kiln/asm/control"
	"kiln/asm/regalloc"
	"kiln/asm/target"
	"kiln/asm/vec"
)

const (
	wordBytes = control.WordBytes
	// goMode is the MXCSR that Go's ABI promises at every call. Reading the register would cost a small kernel a fifth of its time.
	goMode = 0x1f80
	// flushSubnormals also takes subnormal operands and results as zero: some processors are a hundred times slower on them.
	flushSubnormals = goMode | 0x8040
)

// function is the state of one kernel being lowered.
type function struct {
	*build.Context
	*regalloc.Allocation
	set      target.Set
	file     *File
	walker   *control.Walker[operand.Op]
	bypassed bool // some stores went past the cache, and are not yet in order with later ones
}

func (f *function) vectorBytes() int { return wordBytes * f.set.Lanes }

// vectorRegisters holds the registers of each number of lanes, since avo finds one by a search.
var vectorRegisters = func() (all [17][32]operand.Op) {
	for i := range reg.Index(32) {
		all[8][i], all[16][i] = reg.Vector.Lookup(i, reg.S256), reg.Vector.Lookup(i, reg.S512)
	}
	return all
}()

func (f *function) vector(v vec.Value) operand.Op {
	if v == 0 {
		return nil
	}
	return vectorRegisters[f.set.Lanes][f.Register[v]]
}

func (f *function) lower(name string, p *vec.Program) {
	newSlot := func() operand.Op { return f.AllocLocal(8) }
	frame, stepping, registers := control.Frame[operand.Op]{Scratch: scratch, Part: newSlot(), SamplesDone: newSlot()}, p.Pointers(), integerRegisters
	if f.Slots == 0 {
		registers = append(slices.Clone(registers), spillBase)
	}
	frame.Homes = regalloc.Integers(p, stepping, registers, newSlot)
	f.VLDMXCSR(f.file.constant([]uint32{flushSubnormals}))
	if f.Slots > 0 { // Go aligns the stack to 8 bytes only
		f.LEAQ(f.AllocLocal((f.Slots+1)*f.vectorBytes()).Offset(f.vectorBytes()-1), spillBase)
		f.ANDQ(immediate(-f.vectorBytes()), spillBase)
	}
	if p.Cold {
		f.fetchCode(name)
	}
	f.walker = control.NewWalker(f, p, stepping, frame)
	f.walker.Walk(f.Instrs)
	if f.bypassed {
		f.SFENCE()
	}
	f.VLDMXCSR(f.file.constant([]uint32{goMode}))
	f.VXORPS(reg.X15, reg.X15, reg.X15) // Go keeps zero there
	f.VZEROUPPER()
	f.RET()
}

// fetchCode asks for the function's own code as data, which comes from memory several times as fast as instructions do.
func (f *function) fetchCode(name string) {
	const instructionBytes, lineBytes = 8, wordBytes * target.LineWords
	lines := integerRegisters[0]
	f.LEAQ(operand.NewDataAddr(operand.Symbol{Name: "·" + name}, 0), scratch)
	f.Set(1+len(f.Instrs)*instructionBytes/lineBytes, lines)
	f.Mark("fetch")
	f.PREFETCHT1(operand.Mem{Base: scratch})
	f.Advance(lineBytes, scratch)
	f.CountDown(lines, "fetch")
}

// Section writes the comment by which the listing finds straight code.
func (f *function) Section(purpose string) { f.Comment(purpose) }

// address returns the memory operand of a load or store.
func (f *function) address(in *instr) operand.Mem {
	if in.Slot > 0 {
		return operand.Mem{Base: spillBase, Disp: (in.Slot - 1) * f.vectorBytes()}
	}
	base, displacement := f.walker.Address(in)
	return operand.Mem{Base: base.(reg.Register), Disp: displacement}
}
