package amd64

import (
	"encoding/binary"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"kiln/asm/encoding"
	"kiln/asm/vec"
)

// low returns the first bytes of a vector register, as a register.
func low(r operand.Op, bytes int) operand.Op {
	spec := reg.S512
	if bytes <= 16 {
		spec = reg.S128
	} else if bytes <= 32 {
		spec = reg.S256
	}
	return reg.Vector.Lookup(r.(reg.Physical).PhysicalIndex(), spec)
}

// encoded emits an instruction that Go's assembler lacks. Its operands are in Intel's order.
func (f *function) encoded(in encoding.Instruction, operands ...operand.Op) {
	var registers []int
	for _, r := range operands {
		registers = append(registers, int(r.(reg.Physical).PhysicalIndex()))
	}
	code := in.Encode(registers...)
	for ; len(code) >= 4; code = code[4:] {
		f.Context.Instruction(&ir.Instruction{Opcode: "LONG", Operands: []operand.Op{operand.U32(binary.LittleEndian.Uint32(code))}})
	}
	for _, b := range code {
		f.Context.Instruction(&ir.Instruction{Opcode: "BYTE", Operands: []operand.Op{operand.U8(b)}})
	}
}

// dot adds to c in place. Only if c was spilled is dst another register.
func (f *function) dot(op vec.Op, a, b, c, dst operand.Op) {
	defer f.move(c, false, dst)
	switch {
	case op == vec.DotBF16:
		f.encoded(encoding.DotBF16, c, a, b)
	case op == vec.DotAddShorts && f.set.EVEX:
		f.VPDPWSSD(b, a, c)
	case op == vec.DotAddShorts:
		f.encoded(encoding.DotShorts, c, a, b)
	case f.set.EVEX:
		f.VPDPBUSD(b, a, c)
	default:
		f.encoded(encoding.DotBytes, c, a, b)
	}
}

func (f *function) widen(bits int, a, dst operand.Op) {
	if bits == 8 {
		f.VPMOVZXBD(low(a, f.vectorBytes()/4), dst)
	} else {
		f.VPMOVZXWD(low(a, f.vectorBytes()/2), dst)
	}
}

// narrow packs integers, which must fit, into the start of dst.
func (f *function) narrow(bits int, a, dst operand.Op) {
	switch {
	case f.set.EVEX && bits == 8:
		f.VPMOVDB(a, low(dst, 16))
	case f.set.EVEX:
		f.VPMOVDW(a, low(dst, 32))
	default:
		half := low(dst, 16)
		f.VEXTRACTI128(operand.U8(1), a, half)
		f.VPACKSSDW(half, low(a, 16), half)
		if bits == 8 {
			f.VPACKUSWB(half, half, half)
		}
	}
}
