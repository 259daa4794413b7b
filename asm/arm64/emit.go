package arm64

import (
	"fmt"
	"math"
	"strconv"

	"kiln/asm/listing"
	"kiln/asm/regalloc"
	"kiln/asm/vec"
)

// tied is the operand that an instruction of three overwrites.
const tied = 2

func allocateVectors(code *regalloc.Code, registers int) *regalloc.Allocation {
	return regalloc.Vectors(code, regalloc.Rules{
		Registers: registers,
		// If the tied operand lives on, it is first copied to the result's register.
		Overwrites: func(in *instr, operand vec.Value) bool { return in.Args[tied] == 0 || in.Args[tied] == operand },
	})
}

// moves holds the instruction that loads or stores each number of lanes, of which 0 means all.
var moves = map[int]string{0: "FMOVQ", 1: "FMOVS", 2: "FMOVD"}

func readsConstant(in *instr) bool { return in.Op == vec.Lane || in.Op == vec.Const && in.Imm != 0 }

// vector returns the text of a value's register: a number, which a macro can take as an argument.
func (f *function) vector(v vec.Value) string {
	return f.file.listing.Vector(strconv.Itoa(f.Register[v]))
}

// Instruction writes an instruction that selection has left.
func (f *function) Instruction(in *instr) {
	a, dst := in.Args[0], in.Dst
	switch in.Op {
	case vec.Const, vec.Lane:
		f.constant(in)
	case vec.Load:
		f.access(fmt.Sprintf("%s %s, F(%s)", moves[in.Imm], listing.Hole, f.vector(dst)), in)
	case vec.Store:
		f.access(fmt.Sprintf("%s F(%s), %s", moves[in.Imm], f.vector(a), listing.Hole), in)
	case vec.Prefetch:
		f.prefetch(in)
	case vec.Move:
		f.move(a, dst)
	case vec.ShiftLeft:
		f.file.neon("SHL", f.vector(dst), f.vector(a), strconv.Itoa(in.Imm))
	case vec.ShiftRight:
		f.file.neon("USHR", f.vector(dst), f.vector(a), strconv.Itoa(32-in.Imm))
	case vec.ShiftRightSigned:
		f.file.neon("SSHR", f.vector(dst), f.vector(a), strconv.Itoa(32-in.Imm))
	case vec.Selected:
		f.selected(in)
	}
}

func (f *function) selected(in *instr) {
	if in.Args[tied] != 0 {
		f.move(in.Args[tied], in.Dst)
	}
	operands := []string{f.vector(in.Dst), f.vector(in.Args[0])}
	if in.Args[1] != 0 {
		operands = append(operands, f.vector(in.Args[1]))
	}
	f.file.neon(in.Form.(string), operands...)
}

func (f *function) move(from, to vec.Value) {
	if f.Register[from] != f.Register[to] {
		f.file.neon("ORR4", f.vector(to), f.vector(from), f.vector(from))
	}
}

func (f *function) constant(in *instr) {
	dst := f.vector(in.Dst)
	if !readsConstant(in) {
		f.file.neon("ZERO", dst)
		return
	}
	var words [lanes]uint32
	for lane := range words {
		words[lane] = uint32(in.Imm)
		if in.Op == vec.Lane {
			words[lane] = math.Float32bits(float32(lane))
		}
	}
	f.line("FMOVQ %d(%v), F(%s)", f.file.constant(words), constantsBase, dst)
}

func (f *function) prefetch(in *instr) {
	const unit, reach = 8, 1 << 15 // of PRFM's offset, which Go's assembler does not extend
	purpose, address := "PLDL2KEEP", f.address(in)
	if in.Imm != 0 {
		purpose = "PSTL2KEEP"
	}
	if address.Offset < 0 || address.Offset >= reach || address.Offset%unit != 0 {
		f.takeAddress(address, spare)
		f.line("PRFM (%v), %s", spare, purpose)
	} else {
		f.file.listing.Instruction("PRFM "+listing.Hole+", "+purpose, address)
	}
}
