package amd64

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"kiln/asm/vec"
)

const (
	wordBytes = 4
	// flushSubnormals is MXCSR with Go's settings, and subnormal operands and
	// results taken as zero: some processors are a hundred times slower on them.
	flushSubnormals = 0x9fc0
)

// function is the state of one kernel being lowered.
type function struct {
	*build.Context
	*allocation
	file     *File
	program  *vec.Program
	stepping vec.Pointers

	pointers                 []variable
	counters                 map[int]*variable // by the position of the loop
	partCounter, samplesDone operand.Op
	open                     []int
	section                  int32 // of the straight code being written, or noSection
	inScratch                int   // the pointer that the scratch register holds, or -1
	bypassed                 bool  // some stores went past the cache, and are not yet in order with later ones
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
	return vectorRegisters[f.set.Lanes][f.register[v]]
}

func (f *function) lower() {
	f.partCounter, f.samplesDone, f.inScratch = f.AllocLocal(8), f.AllocLocal(8), -1
	f.section = noSection
	f.placeIntegers()
	callersMode := f.AllocLocal(8)
	f.VSTMXCSR(callersMode)
	f.VLDMXCSR(f.file.constant([]uint32{flushSubnormals}))
	if f.slots > 0 { // Go aligns the stack to 8 bytes only
		f.LEAQ(f.AllocLocal((f.slots+1)*f.vectorBytes()).Offset(f.vectorBytes()-1), spillBase)
		f.ANDQ(immediate(-f.vectorBytes()), spillBase)
	}
	for arg := range f.program.Args {
		f.Load(f.ParamIndex(arg), scratch)
		f.MOVQ(scratch, f.pointers[arg].home)
	}
	for _, in := range f.code {
		f.markSection(in)
		f.instruction(in)
	}
	f.Comment()
	if f.bypassed {
		f.SFENCE()
	}
	f.VLDMXCSR(callersMode)
	f.VXORPS(reg.X15, reg.X15, reg.X15) // Go keeps zero there
	f.VZEROUPPER()
	f.RET()
}

const noSection = -1

// markSection writes the comments by which the listing finds straight code.
func (f *function) markSection(in *instr) {
	switch {
	case in.Op == vec.Begin || in.Op == vec.End:
		f.section = noSection
		f.Comment()
	case in.Section != f.section:
		f.section = in.Section
		f.Comment(f.program.Sections[in.Section])
	}
}
