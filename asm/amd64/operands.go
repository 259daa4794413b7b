package amd64

import (
	"slices"

	"kiln/asm/regalloc"
	"kiln/asm/target"
	"kiln/asm/vec"
)

type instr = regalloc.Instr

func allocateVectors(p *vec.Program) *regalloc.Allocation {
	code := regalloc.NewCode(p)
	for _, in := range code.Instrs {
		if (in.Op == vec.Store && in.Imm > 0 || in.Op == vec.StoreFlags) && !p.ISA.EVEX {
			in.Dst = code.NewValue() // holds the mask
		}
	}
	return regalloc.Vectors(code, regalloc.Rules{
		Registers:  p.ISA.Registers,
		Overwrites: func(in *instr, _ vec.Value) bool { return !writesEarly(p.ISA, in.Op) },
		Simplify:   func(code *regalloc.Code) { embedLoads(p.ISA, code) },
	})
}

// writesEarly reports whether an operation's code writes its result before it
// has read all of its operands.
func writesEarly(set target.Set, op vec.Op) bool {
	switch op {
	case vec.Evens, vec.Odds, vec.Repeat, vec.Zip, vec.Unzip, vec.Store:
		return true
	case vec.IfLess, vec.IfEqual, vec.Narrow:
		return !set.EVEX
	}
	return false
}

// memoryOperands lists the operands that an operation can take from memory.
func memoryOperands(op vec.Op) []int {
	switch op {
	case vec.MulAdd:
		return []int{1, 0, 2}
	case vec.Add, vec.Mul, vec.AddInt, vec.MulInt:
		return []int{1, 0}
	case vec.Sub, vec.SubInt, vec.Div, vec.Min, vec.Max, vec.IfLess, vec.IfEqual:
		return []int{1}
	case vec.DotShorts: // whose b is a whole vector, as the instruction needs
		return []int{1}
	}
	return nil
}

func embeddable(set target.Set, in *instr) bool {
	switch in.Op {
	case vec.Const:
		return in.Imm != 0 // zeroing a register is free
	case vec.Load:
		return in.Imm == 0
	}
	return in.Op == vec.Broadcast && in.Imm == 0 && set.EVEX
}

// embedLoads turns a load that is used once into its user's memory operand,
// which saves an instruction and a register.
func embedLoads(set target.Set, c *regalloc.Code) {
	reads, writes := c.Mentions()
	code, loadAt := c.Instrs, make([]int, c.Values)
	fence := 0 // loads do not move past stores or into loops
	for i, in := range code {
		for _, operand := range memoryOperands(in.Op) {
			at := loadAt[in.Args[operand]] - 1
			movable := at >= fence || at >= 0 && code[at].Op == vec.Const
			if in.Memory == nil && movable {
				in.Memory, in.MemoryArg = code[at], operand
				code[at] = nil
			}
		}
		switch {
		case in.Op == vec.Store || in.Op == vec.StoreFlags || in.Op == vec.Begin || in.Op == vec.End:
			fence = i
		case embeddable(set, in) && reads[in.Dst]+writes[in.Dst] == 2:
			loadAt[in.Dst] = i + 1
		}
	}
	c.Instrs = slices.DeleteFunc(code, func(in *instr) bool { return in == nil })
}
