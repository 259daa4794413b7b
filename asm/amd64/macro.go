package amd64

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"

	"kiln/asm/share"
)

// hole stands for an address in the text of straight code.
const hole = "%s"

// straight is a run of instructions, with its addresses taken out.
type straight struct {
	purpose           string
	lines             []string
	pointers, offsets []int    // of each hole
	registers         []string // of each pointer
	scratchSet        int      // how many pointers there were when the scratch register was last set
	use               *share.Use
}

func (s *straight) add(in *ir.Instruction) {
	s.lines = append(s.lines, formatInstruction(in, s.operand))
	if n := len(in.Operands); n > 0 && in.Operands[n-1] == scratch {
		s.scratchSet = len(s.registers)
	}
}

func (s *straight) operand(op operand.Op) string {
	memory, ok := op.(operand.Mem)
	if !ok || memory.Symbol.Name != "" {
		return formatOperand(op)
	}
	register, first := memory.Base.Asm(), 0
	if memory.Base == scratch { // it holds one pointer after another
		first = s.scratchSet
	}
	if !slices.Contains(s.registers[first:], register) {
		s.registers = append(s.registers, register)
	}
	s.pointers, s.offsets = append(s.pointers, first+slices.Index(s.registers[first:], register)), append(s.offsets, memory.Disp)
	return hole
}

// macro is the text of a block.
type macro struct {
	*share.Block
	code   string // with holes
	length int    // in instructions
}

// fewInstructions read better where they are, and need no title.
const fewInstructions = 4

func (m *macro) worthwhile() bool { return len(m.Uses) > 1 && m.length > fewInstructions }

func (m *macro) call(arguments []string) string {
	name := strings.ToUpper(strings.ReplaceAll(m.Name, " ", "_"))
	if arguments == nil {
		return name
	}
	return name + "(" + strings.Join(arguments, ", ") + ")"
}

func pointerName(i int) string { return "p" + strconv.Itoa(i) }

// definition relies on a pointer's argument being an address such as 64(BX), which a sum can precede.
func (m *macro) definition() string {
	var parameters []string
	for i := range m.Uses[0].Starts {
		parameters = append(parameters, pointerName(i))
	}
	for i := range m.Uses[0].Strides {
		parameters = append(parameters, share.Stride(i))
	}
	var addresses []any
	for i, offset := range m.Offsets {
		addresses = append(addresses, strings.TrimPrefix(offset.String()+"+"+pointerName(m.Pointers[i]), "0+"))
	}
	return "\n#define " + strings.ReplaceAll(m.call(parameters)+"\n"+fmt.Sprintf(m.code, addresses...), "\n", " \\\n\t") + "\n"
}

func (m *macro) invocation(s *straight) string {
	var arguments []string
	for i, start := range s.use.Starts {
		arguments = append(arguments, fmt.Sprintf("%d(%s)", start, s.registers[i]))
	}
	for _, stride := range s.use.Strides {
		arguments = append(arguments, strconv.Itoa(stride))
	}
	return "\t" + m.call(arguments) + "\n"
}

// expansion writes one use in full.
func (m *macro) expansion(s *straight) string {
	var addresses []any
	for i, offset := range s.offsets {
		addresses = append(addresses, fmt.Sprintf("%d(%s)", offset, s.registers[s.pointers[i]]))
	}
	text := fmt.Sprintf(m.code, addresses...)
	if m.length > fewInstructions {
		text = "// " + s.purpose + "\n" + text
	}
	return "\t" + strings.ReplaceAll(text, "\n", "\n\t") + "\n"
}
