package amd64

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// AX is scratch. BP and R14 belong to Go, and dynamic linking uses R15.
var (
	scratch          = reg.RAX
	spillBase        = reg.R13 // in a kernel that spills vectors
	integerRegisters = []operand.Op{reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12}
)

func immediate(n int) operand.Op { return operand.I32(n) }

// The methods below are the integer operations of a control.Emitter.

func (f *function) InRegister(home operand.Op) bool { return !operand.IsMem(home) }

func (f *function) Argument(index int, to operand.Op) {
	if register, ok := to.(reg.Register); ok {
		f.Load(f.ParamIndex(index), register)
		return
	}
	f.Load(f.ParamIndex(index), scratch)
	f.MOVQ(scratch, to)
}

func (f *function) Set(n int, to operand.Op) { f.MOVQ(immediate(n), to) }

func (f *function) Copy(from, to operand.Op) {
	if operand.IsMem(from) && operand.IsMem(to) {
		f.MOVQ(from, scratch)
		from = scratch
	}
	f.MOVQ(from, to)
}

func (f *function) Advance(n int, home operand.Op) {
	if n == int(int32(n)) {
		f.ADDQ(immediate(n), home)
		return
	}
	f.MOVQ(operand.I64(n), scratch)
	f.ADDQ(scratch, home)
}

func (f *function) Index(from, count operand.Op, bytes int, to operand.Op) {
	switch {
	case !f.InRegister(to):
		f.Index(from, count, bytes, scratch)
		f.MOVQ(scratch, to)
	case bytes == wordBytes && f.InRegister(from) && f.InRegister(count):
		f.LEAQ(operand.Mem{Base: from.(reg.Register), Index: count.(reg.Register), Scale: wordBytes}, to)
	default:
		f.IMUL3Q(immediate(bytes), count, to)
		f.ADDQ(from, to)
	}
}

func (f *function) Mark(label string) { f.Label(label) }

func (f *function) Jump(label string) { f.JMP(operand.LabelRef(label)) }

func (f *function) CountDown(counter operand.Op, label string) {
	f.DECQ(counter)
	f.JNE(operand.LabelRef(label))
}

func (f *function) SelectPart(count int, index operand.Op, otherwise string) {
	f.Load(f.Param("part"), scratch)
	f.MOVQ(scratch, index)
	f.SUBQ(immediate(count), scratch)
	f.Store(scratch, f.Param("part"))
	f.JCC(operand.LabelRef(otherwise))
}

func (f *function) NeedSamples(done operand.Op, count int, otherwise string) {
	f.Load(f.Param("samples"), scratch)
	f.SUBQ(done, scratch)
	f.CMPQ(scratch, immediate(count))
	f.JLT(operand.LabelRef(otherwise))
}
