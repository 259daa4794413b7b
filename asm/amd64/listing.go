package amd64

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"

	"kiln/asm/share"
)

// listing is the text of a file's functions. Straight code that recurs becomes
// a macro, which leaves the machine code as it is, in a fraction of the text.
type listing struct {
	pieces []piece
	blocks share.Blocks
	macros map[*share.Block]*macro
}

// piece is some text, and then any straight code.
type piece struct {
	text     string
	straight *straight
}

// add takes a function in which a comment starts each run of straight code, and an empty one ends it.
func (l *listing) add(f *ir.Function) {
	var text strings.Builder
	fmt.Fprintf(&text, "\n// Requires: %s\nTEXT ·%s(SB), $%d-%d\n", strings.Join(f.ISA, ", "), f.Name, f.FrameBytes(), f.ArgumentBytes())
	var open *straight
	for _, node := range f.Nodes {
		switch node := node.(type) {
		case ir.Label:
			fmt.Fprintf(&text, "%s:\n", node)
		case *ir.Instruction:
			if open != nil {
				open.add(node)
			} else {
				fmt.Fprintf(&text, "\t%s\n", formatInstruction(node, formatOperand))
			}
		case *ir.Comment:
			if open != nil {
				l.record(open)
				l.pieces, open = append(l.pieces, piece{text.String(), open}), nil
				text.Reset()
			}
			if len(node.Lines) > 0 {
				open = &straight{purpose: node.Lines[0]}
			}
		}
	}
	l.pieces = append(l.pieces, piece{text: text.String()})
}

func (l *listing) record(s *straight) {
	code := strings.Join(s.lines, "\n")
	s.use = l.blocks.Add(s.purpose, code, s.pointers, s.offsets)
	if l.macros == nil {
		l.macros = map[*share.Block]*macro{}
	}
	if l.macros[s.use.Block] == nil {
		l.macros[s.use.Block] = &macro{Block: s.use.Block, code: code, length: len(s.lines)}
	}
	s.lines = nil // the macro has them
}

func (l *listing) write(out *bytes.Buffer) {
	introduction := "\n// A macro's parameters are addresses, p, and then strides in bytes, s.\n"
	for _, block := range l.blocks.All {
		if m := l.macros[block]; m.worthwhile() {
			block.Fit()
			out.WriteString(introduction + m.definition())
			introduction = ""
		}
	}
	for _, p := range l.pieces {
		out.WriteString(p.text)
		if p.straight == nil {
			continue
		}
		if m := l.macros[p.straight.use.Block]; m.worthwhile() {
			out.WriteString(m.invocation(p.straight))
		} else {
			out.WriteString(m.expansion(p.straight))
		}
	}
}

func formatInstruction(in *ir.Instruction, format func(operand.Op) string) string {
	text, separator := in.OpcodeWithSuffixes(), " "
	for _, op := range in.Operands {
		text, separator = text+separator+format(op), ", "
	}
	return text
}

// formatOperand leaves out the plus signs and zero offsets that avo writes.
func formatOperand(op operand.Op) string {
	return strings.Replace(strings.Replace(op.Asm(), "$+", "$", 1), "+0(SB)", "(SB)", 1)
}
