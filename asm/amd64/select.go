package amd64

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"kiln/asm/encoding"
	"kiln/asm/vec"
)

// form is an instruction, and its variant whose memory operand is one word.
type form struct {
	plain     func(*build.Context, ...operand.Op)
	broadcast func(*build.Context, ...operand.Op)
}

var (
	binaryForms = map[vec.Op]form{
		vec.Add: {(*build.Context).VADDPS, (*build.Context).VADDPS_BCST},
		vec.Sub: {(*build.Context).VSUBPS, (*build.Context).VSUBPS_BCST},
		vec.Mul: {(*build.Context).VMULPS, (*build.Context).VMULPS_BCST},
		vec.Div: {(*build.Context).VDIVPS, (*build.Context).VDIVPS_BCST},
		vec.Min: {(*build.Context).VMINPS, (*build.Context).VMINPS_BCST},
		vec.Max: {(*build.Context).VMAXPS, (*build.Context).VMAXPS_BCST},

		vec.AddInt: {(*build.Context).VPADDD, (*build.Context).VPADDD_BCST},
		vec.SubInt: {(*build.Context).VPSUBD, (*build.Context).VPSUBD_BCST},
		vec.MulInt: {(*build.Context).VPMULLD, (*build.Context).VPMULLD_BCST},
		vec.MaxInt: {plain: (*build.Context).VPMAXSD},
		vec.Or:     {plain: (*build.Context).VORPS},
		vec.Xor:    {plain: (*build.Context).VXORPS},

		vec.AddShorts: {plain: (*build.Context).VPADDW},
		vec.SubShorts: {plain: (*build.Context).VPSUBW},
		vec.MulShorts: {plain: (*build.Context).VPMULLW},
		vec.MaxShorts: {plain: (*build.Context).VPMAXSW},
		vec.MaxBytes:  {plain: (*build.Context).VPMAXUB},
		vec.DotShorts: {plain: (*build.Context).VPMADDWD},
	}
	fma132  = form{(*build.Context).VFMADD132PS, (*build.Context).VFMADD132PS_BCST}
	fma213  = form{(*build.Context).VFMADD213PS, (*build.Context).VFMADD213PS_BCST}
	fma231  = form{(*build.Context).VFMADD231PS, (*build.Context).VFMADD231PS_BCST}
	compare = form{(*build.Context).VCMPPS, (*build.Context).VCMPPS_BCST}

	predicates = map[vec.Op]operand.U8{vec.IfEqual: 0x00, vec.IfLess: 0x11}
)

// Instruction emits the machine code for one instruction.
func (f *function) Instruction(in *instr) {
	var args [4]operand.Op
	for i, v := range in.Registers() {
		args[i] = f.vector(v)
	}
	word := false // the memory operand is one word, to be broadcast
	if in.Memory != nil {
		args[in.MemoryArg], word = f.source(in.Memory)
	}
	if in.Op.Commutes() && operand.IsMem(args[0]) {
		args[0], args[1] = args[1], args[0]
	}
	a, b, c, d, dst := args[0], args[1], args[2], args[3], f.vector(in.Dst)
	switch in.Op {
	case vec.Const, vec.Lane, vec.Load, vec.Broadcast:
		f.load(in, dst)
	case vec.Store:
		f.store(in, a, dst)
	case vec.StoreFlags:
		f.storeFlags(in, a, b, dst)
	case vec.Prefetch:
		f.prefetch(in)
	case vec.Move:
		f.move(a, false, dst)
	case vec.Sqrt:
		f.VSQRTPS(a, dst)
	case vec.ToInt:
		f.VCVTPS2DQ(a, dst)
	case vec.ToFloat:
		f.VCVTDQ2PS(a, dst)
	case vec.ShiftLeft:
		f.VPSLLD(operand.U8(in.Imm), a, dst)
	case vec.ShiftRight:
		f.VPSRLD(operand.U8(in.Imm), a, dst)
	case vec.ShiftRightSigned:
		f.VPSRAD(operand.U8(in.Imm), a, dst)
	case vec.Narrow:
		f.narrow(in.Imm, a, dst)
	case vec.ToBF16:
		f.encoded(encoding.ToBF16, dst, a)
	case vec.Widen:
		f.widen(in.Imm, a, dst)
	case vec.DotBF16, vec.DotBytes, vec.DotAddShorts:
		f.dot(in.Op, a, b, c, dst)
	case vec.MulAdd:
		f.mulAdd(a, b, c, word, dst)
	case vec.IfLess, vec.IfEqual:
		if f.set.EVEX {
			f.emit(compare, word, predicates[in.Op], b, a, reg.K1)
			f.VBLENDMPS(c, d, reg.K1, dst)
		} else {
			f.VCMPPS(predicates[in.Op], b, a, dst)
			f.VBLENDVPS(dst, c, d, dst)
		}
	case vec.Evens, vec.Odds:
		f.interleave(in.Op == vec.Odds, in.Imm, a, b, dst)
	case vec.Repeat:
		f.permute(a, a, dst, func(lane int) int { return lane / in.Imm })
	case vec.Zip:
		f.permute(a, b, dst, func(lane int) int { return lane/2 + lane%2*f.set.Lanes })
	case vec.Unzip:
		f.permute(a, b, dst, func(lane int) int { return 2*lane + in.Imm })
	default:
		f.emit(binaryForms[in.Op], word, b, a, dst)
	}
}

func (f *function) emit(instruction form, word bool, operands ...operand.Op) {
	if word {
		instruction.broadcast(f.Context, operands...)
	} else {
		instruction.plain(f.Context, operands...)
	}
}

// source returns what a load reads, and whether that is one word.
func (f *function) source(in *instr) (memory operand.Op, word bool) {
	switch {
	case in.Op == vec.Lane:
		return f.table(func(lane int) uint32 { return math.Float32bits(float32(lane)) }), false
	case in.Op == vec.Const && f.set.EVEX:
		return f.file.constant([]uint32{uint32(in.Imm)}), true
	case in.Op == vec.Const:
		return f.table(func(int) uint32 { return uint32(in.Imm) }), false
	}
	return f.address(in), in.Op == vec.Broadcast
}

func (f *function) table(word func(lane int) uint32) operand.Mem {
	words := make([]uint32, f.set.Lanes)
	for lane := range words {
		words[lane] = word(lane)
	}
	return f.file.constant(words)
}

func (f *function) move(from operand.Op, word bool, dst operand.Op) {
	switch {
	case word:
		f.VBROADCASTSS(from, dst)
	case from != dst:
		f.VMOVUPS(from, dst)
	}
}

func (f *function) load(in *instr, dst operand.Op) {
	switch {
	case in.Op == vec.Const && in.Imm == 0:
		f.VXORPS(dst, dst, dst)
	case in.Op == vec.Broadcast && in.Imm == 2:
		f.VBROADCASTSD(f.address(in), dst)
	case in.Op == vec.Broadcast && in.Imm == 4:
		f.VBROADCASTF32X4(f.address(in), dst)
	case in.Op != vec.Load || in.Imm == 0:
		from, word := f.source(in)
		f.move(from, word, dst)
	case in.Imm == 1:
		f.VMOVSS(f.address(in), low(dst, wordBytes))
	case in.Imm == 2:
		f.VMOVQ(f.address(in), low(dst, 2*wordBytes))
	case in.Imm == 4 || in.Imm == 8:
		f.VMOVUPS(f.address(in), low(dst, wordBytes*in.Imm))
	case f.set.EVEX: // a narrow access crosses fewer cache lines
		f.VMOVUPS_Z(f.address(in), f.mask(in.Imm, nil), low(dst, wordBytes*in.Imm))
	default:
		f.VMASKMOVPS(f.address(in), f.mask(in.Imm, dst), dst)
	}
}

func (f *function) prefetch(in *instr) {
	if in.Imm == 0 {
		f.PREFETCHT1(f.address(in))
		return
	}
	f.LEAQ(f.address(in), scratch)
	f.walker.ScratchChanged()
	f.encoded(encoding.PrefetchToWrite)
}

func (f *function) store(in *instr, value, spare operand.Op) {
	switch {
	case in.Imm == vec.PastCache:
		f.VMOVNTPS(value, f.address(in))
		f.bypassed = true
	case in.Imm == 0:
		f.VMOVUPS(value, f.address(in))
	case in.Imm == 1:
		f.VMOVSS(low(value, wordBytes), f.address(in))
	case in.Imm == 2:
		f.VMOVQ(low(value, 2*wordBytes), f.address(in))
	case in.Imm == 4 || in.Imm == 8:
		f.VMOVUPS(low(value, wordBytes*in.Imm), f.address(in))
	case f.set.EVEX:
		f.VMOVUPS(low(value, wordBytes*in.Imm), f.mask(in.Imm, nil), f.address(in))
	default:
		f.VMASKMOVPS(value, f.mask(in.Imm, spare), f.address(in))
	}
}

// mask selects the first lanes, in a mask register or else in spare.
func (f *function) mask(lanes int, spare operand.Op) operand.Op {
	if f.set.EVEX {
		f.KMOVW(f.file.constant([]uint32{1<<lanes - 1}), reg.K2)
		return reg.K2
	}
	f.VMOVUPS(f.table(func(lane int) uint32 { return uint32((lane - lanes) >> 31) }), spare)
	return spare
}

// mulAdd picks the form of a*b + c that overwrites the operand held in dst.
func (f *function) mulAdd(a, b, c operand.Op, word bool, dst operand.Op) {
	if b == dst {
		a, b = b, a
	}
	switch {
	case a == dst && operand.IsMem(c):
		f.emit(fma213, word, c, b, dst)
	case a == dst:
		f.emit(fma132, word, b, c, dst)
	default:
		f.move(c, word && operand.IsMem(c), dst)
		f.emit(fma231, word && operand.IsMem(b), b, a, dst)
	}
}

// permute gives each lane of dst any of the lanes of a and, after them, b.
func (f *function) permute(a, b, dst operand.Op, from func(lane int) int) {
	f.VMOVUPS(f.table(func(lane int) uint32 { return uint32(from(lane)) }), dst)
	f.VPERMI2PS(b, a, dst)
}

func (f *function) interleave(odd bool, width int, a, b, dst operand.Op) {
	switch {
	case width == 2 && odd:
		f.VUNPCKHPD(b, a, dst)
	case width == 2:
		f.VUNPCKLPD(b, a, dst)
	case width == 8 && odd:
		f.VSHUFF32X4(operand.U8(0xee), b, a, dst)
	case width == 8:
		f.VSHUFF32X4(operand.U8(0x44), b, a, dst)
	case f.set.EVEX:
		f.permute(a, b, dst, func(lane int) int {
			from := lane&^width + lane&width/width*f.set.Lanes
			if odd {
				from += width
			}
			return from
		})
	case width == 4 && odd:
		f.VPERM2F128(operand.U8(0x31), b, a, dst)
	case width == 4:
		f.VPERM2F128(operand.U8(0x20), b, a, dst)
	case odd:
		f.VMOVSHDUP(a, dst)
		f.VBLENDPS(operand.U8(0xaa), b, dst, dst)
	default:
		f.VMOVSLDUP(b, dst)
		f.VBLENDPS(operand.U8(0xaa), dst, a, dst)
	}
}
