package amd64

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"

	"kiln/asm/vec"
)

func loopLabel(begin int) string { return fmt.Sprintf("loop%d", begin) }
func doneLabel(begin int) string { return fmt.Sprintf("done%d", begin) }

func immediate(n int) operand.Op { return operand.I32(n) }

func (f *function) beginLoop(in *instr) {
	loop, done := in.Loop, operand.LabelRef(doneLabel(in.at))
	f.open = append(f.open, in.at)
	switch loop.Kind {
	case vec.Counted:
		f.startPointers(in.at, nil)
		f.MOVQ(immediate(loop.Count), f.counters[in.at].home)
		f.Label(loopLabel(in.at))
	case vec.Part:
		f.Load(f.Param("part"), scratch)
		f.SUBQ(immediate(loop.First), scratch)
		f.CMPQ(scratch, immediate(loop.Count))
		f.JCC(done)
		f.MOVQ(scratch, f.partCounter)
		f.startPointers(in.at, f.partCounter)
	case vec.Samples:
		if loop.Resume {
			f.startPointers(in.at, f.samplesDone)
		} else {
			f.MOVQ(immediate(0), f.samplesDone)
			f.startPointers(in.at, nil)
		}
		f.Label(loopLabel(in.at))
		f.Load(f.Param("samples"), scratch)
		f.SUBQ(f.samplesDone, scratch)
		f.CMPQ(scratch, immediate(loop.Count))
		f.JLT(done)
	}
	f.inScratch = -1
}

// startPointers sets a loop's pointers for a counter that starts at first, or at 0 if that is nil.
func (f *function) startPointers(begin int, first operand.Op) {
	for _, id := range f.stepping.OfLoop[begin] {
		pointer := f.stepping.All[id]
		parent, home := f.pointers[pointer.Parent].home, f.pointers[id].home
		switch {
		case first != nil:
			f.IMUL3Q(immediate(wordBytes*pointer.Step), first, scratch)
			f.ADDQ(parent, scratch)
			parent = scratch
		case operand.IsMem(parent) && operand.IsMem(home):
			f.MOVQ(parent, scratch)
			parent = scratch
		}
		f.MOVQ(parent, home)
	}
}

func (f *function) endLoop(loop vec.Loop) {
	begin := f.open[len(f.open)-1]
	f.open, f.inScratch = f.open[:len(f.open)-1], -1
	if loop.Kind == vec.Part {
		f.Label(doneLabel(begin))
		return
	}
	for _, id := range f.stepping.OfLoop[begin] {
		f.advance(f.pointers[id].home, wordBytes*f.stepping.All[id].Step*loop.Stride())
	}
	if loop.Kind == vec.Counted {
		f.DECQ(f.counters[begin].home)
		f.JNE(operand.LabelRef(loopLabel(begin)))
		return
	}
	f.ADDQ(immediate(loop.Count), f.samplesDone)
	f.JMP(operand.LabelRef(loopLabel(begin)))
	f.Label(doneLabel(begin))
}

func (f *function) advance(pointer operand.Op, bytes int) {
	if bytes == int(int32(bytes)) {
		f.ADDQ(immediate(bytes), pointer)
		return
	}
	f.MOVQ(operand.I64(bytes), scratch)
	f.ADDQ(scratch, pointer)
}
