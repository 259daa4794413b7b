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
	inScratch                int  // the pointer that the scratch register holds, or -1
	bypassed                 bool // some stores went past the cache, and are not yet in order with later ones
}

func (f *function) vectorBytes() int { return wordBytes * f.set.Lanes }

func (f *function) vector(v vec.Value) operand.Op {
	if v == 0 {
		return nil
	}
	size := reg.S256
	if f.set.Lanes == 16 {
		size = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(f.register[v]), size)
}

func (f *function) lower() {
	f.partCounter, f.samplesDone, f.inScratch = f.AllocLocal(8), f.AllocLocal(8), -1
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
		f.instruction(in)
	}
	if f.bypassed {
		f.SFENCE()
	}
	f.VLDMXCSR(callersMode)
	f.VXORPS(reg.X15, reg.X15, reg.X15) // Go keeps zero there
	f.VZEROUPPER()
	f.RET()
}
