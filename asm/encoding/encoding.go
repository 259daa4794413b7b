// Package encoding supplies the instructions that Go's assembler lacks.
//
// Their encodings come from asm2plan9s, when kiln is developed, so users need
// neither it nor an assembler. Each bit of a register's number flips fixed bits
// of an instruction, so the table holds one encoding for each such bit.
package encoding

import (
	"fmt"
	"slices"
	"strings"
)

//go:generate go run ./generate table.go

// Instruction is an instruction on vector registers, in Intel's order.
type Instruction struct {
	Mnemonic string   // as GNU as takes it
	Operands []string // the kind of each register
	Bits     int      // in a register's number
}

// The instructions.
var (
	DotBF16  = Instruction{"vdpbf16ps", []string{"zmm", "zmm", "zmm"}, 5}
	ToBF16   = Instruction{"vcvtneps2bf16", []string{"ymm", "zmm"}, 5}
	DotBytes = Instruction{"{vex} vpdpbusd", []string{"ymm", "ymm", "ymm"}, 4}
	// PrefetchToWrite takes its address in AX. Processors without it do nothing.
	PrefetchToWrite = Instruction{Mnemonic: "prefetchw BYTE PTR [rax]"}

	All = []Instruction{DotBF16, ToBF16, DotBytes, PrefetchToWrite}
)

// Text returns the instruction in Intel's syntax.
func (in Instruction) Text(registers ...int) string {
	operands := make([]string, len(in.Operands))
	for i, kind := range in.Operands {
		operands[i] = fmt.Sprint(kind, registers[i])
	}
	return strings.TrimSpace(in.Mnemonic + " " + strings.Join(operands, ", "))
}

// Probes lists the registers whose encodings the table holds: all zeros, then
// each bit of each operand alone.
func (in Instruction) Probes() [][]int {
	probes := [][]int{make([]int, len(in.Operands))}
	for operand := range in.Operands {
		for bit := range in.Bits {
			probe := make([]int, len(in.Operands))
			probe[operand] = 1 << bit
			probes = append(probes, probe)
		}
	}
	return probes
}

// Encode returns the machine code for some registers.
func (in Instruction) Encode(registers ...int) []byte {
	known := table[in.Mnemonic]
	code := slices.Clone(known[0])
	for operand, register := range registers {
		for bit := range in.Bits {
			if register>>bit&1 == 0 {
				continue
			}
			for i, b := range known[1+operand*in.Bits+bit] {
				code[i] ^= b ^ known[0][i]
			}
		}
	}
	return code
}
