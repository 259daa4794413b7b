package amd64

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// instr is an instruction on its way to the machine.
type instr struct {
	*vec.Instr
	at        int    // position in the program, which names its pointer and loop
	slot      int    // if > 0, a Load or Store uses this spill slot, not Address
	memory    *instr // a load embedded in this instruction
	memoryArg int    // the operand that it stands for
}

// registers returns the operands that must be in registers.
func (in *instr) registers() [4]vec.Value {
	args := in.Args
	if in.memory != nil {
		args[in.memoryArg] = 0
	}
	return args
}

// memoryOperands lists the operands that an operation can take from memory.
func memoryOperands(op vec.Op) []int {
	switch op {
	case vec.MulAdd:
		return []int{1, 0, 2}
	case vec.Add, vec.Mul:
		return []int{1, 0}
	case vec.Sub, vec.Div, vec.Min, vec.Max, vec.IfLess, vec.IfEqual:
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
func embedLoads(set target.Set, code []*instr, values int) []*instr {
	uses := make([]int, values)
	for _, in := range code {
		for _, arg := range in.registers() {
			uses[arg]++
		}
		uses[in.Dst]++
	}
	loadAt := make([]int, values)
	fence := 0 // loads do not move past stores or into loops
	for i, in := range code {
		for _, operand := range memoryOperands(in.Op) {
			at := loadAt[in.Args[operand]] - 1
			movable := at >= fence || at >= 0 && code[at].Op == vec.Const
			if in.memory == nil && movable {
				in.memory, in.memoryArg = code[at], operand
				code[at] = nil
			}
		}
		switch {
		case in.Op == vec.Store || in.Op == vec.Begin || in.Op == vec.End:
			fence = i
		case embeddable(set, in) && uses[in.Dst] == 2:
			loadAt[in.Dst] = i + 1
		}
	}
	kept := code[:0]
	for _, in := range code {
		if in != nil {
			kept = append(kept, in)
		}
	}
	return kept
}
