package amd64

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (f *function) storeFlags(in *instr, a, b, spare operand.Op) {
	const differs = operand.U8(0x04) // or is NaN
	if f.set.EVEX {
		f.VCMPPS(differs, b, a, reg.K1)
		f.KMOVW(reg.K1, f.address(in).Offset(in.Imm))
		return
	}
	f.VCMPPS(differs, b, a, spare)
	f.VMOVMSKPS(spare, reg.EAX)
	f.walker.ScratchChanged()
	if f.walker.InRegister(in) {
		f.MOVB(reg.AL, f.address(in).Offset(in.Imm))
		return
	}
	f.VMOVD(reg.EAX, low(spare, wordBytes)) // the pointer needs the scratch register
	f.VPEXTRB(operand.U8(0), low(spare, wordBytes), f.address(in).Offset(in.Imm))
}

// The methods below are those of a control.FlagEmitter.

func (f *function) LoadFlags(begin *instr, to operand.Op, otherwise string) {
	f.MOVQ(f.address(begin), to)
	f.TESTQ(to, to)
	f.JEQ(operand.LabelRef(otherwise))
}

func (f *function) FirstFlag(flags operand.Op) { f.TZCNTQ(flags, scratch) }

func (f *function) NextFlag(flags operand.Op, label string) {
	f.BLSRQ(flags, flags)
	f.JNE(operand.LabelRef(label))
}
