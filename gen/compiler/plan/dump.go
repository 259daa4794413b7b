package plan

import (
	"cmp"
	"fmt"
	"strings"

	"kiln/asm/expr"
	"kiln/asm/kernel"
)

// String lists the program's operations. Each declares the tensors that it is the first to use.
func (p *Program) String() string {
	d := dump{allocated: p.Allocated, numbers: map[*Tensor]int{}}
	d.ops("setup: ", "", p.Setup)
	if p.Phases == nil {
		d.ops("", "", p.Ops)
	}
	for _, phase := range p.Phases {
		if phase.InParts() {
			d.line("", "phase, in parts")
			d.ops("", "  ", phase.Ops())
			continue
		}
		d.line("", "phase, shard %d", phase.Shard)
		for _, stage := range phase.Stages {
			d.line("  ", "stage, chunk %d", stage.Chunk)
			d.ops("", "    ", stage.Ops)
		}
	}
	return d.text.String()
}

type dump struct {
	text      strings.Builder
	allocated bool
	numbers   map[*Tensor]int // since names are not unique
}

func (d *dump) line(indent, format string, args ...any) {
	fmt.Fprintf(&d.text, indent+format+"\n", args...)
}

func (d *dump) ops(label, indent string, ops []*Op) {
	for _, op := range ops {
		d.line(indent, "%s%v", label, op)
		for _, t := range op.Tensors() {
			if d.numbers[t] == 0 {
				d.numbers[t] = len(d.numbers) + 1
				d.line(indent, "  var %s", d.declaration(t))
			}
		}
		d.body(indent+"  ", op)
	}
}

func (d *dump) body(indent string, op *Op) {
	if op.Host != nil {
		call := fmt.Sprintf("host.%s(%s)", cmp.Or(op.Host.Method, "Show"), d.list(op.Inputs))
		if written := op.Writes(); written != nil {
			call = d.list(written) + " = " + call
		}
		d.line(indent, "%s", call)
		return
	}
	if op.Core != nil {
		d.line(indent, "result = %s(%s)", op.Family(), d.list(op.Inputs))
	}
	shared, values := expr.Format(d.leaf, op.Values()...)
	for _, definition := range shared {
		d.line(indent, "%s", definition)
	}
	for i, w := range op.Stores {
		d.line(indent, "%s = %s", d.reference(w.To), values[i])
	}
	for i, w := range op.Sums {
		d.line(indent, "%s += %s", d.reference(w.To), values[len(op.Stores)+i])
	}
}

func (d *dump) declaration(t *Tensor) string {
	text := fmt.Sprintf("%s %q %s %v", d.reference(t), t.Name, formatSize(t.Size), t.Layout)
	note := func(holds bool, format string, args ...any) {
		if holds {
			text += fmt.Sprintf(", "+format, args...)
		}
	}
	note(t.Halo != [2][2]int{}, "halo %v", t.Halo)
	note(t.PerWord > 1, "%d to a word", t.PerWord)
	note(t.Kept, "kept")
	note(t.Sum, "sum")
	note(d.allocated, "at %s+%d", ScopeName(t.Scope), t.Offset)
	note(t.Pitch > 0, "pitch %d", t.Pitch)
	note(t.Slots > 1, "%d slots", t.Slots)
	return text
}

// reference names a tensor, or shows an alias by its size, its origin and any steps of its own.
func (d *dump) reference(t *Tensor) string {
	if t.Alias == nil {
		return fmt.Sprintf("t%d", d.numbers[t])
	}
	view := fmt.Sprintf("%s %v", formatSize(t.Size), t.Layout)
	if t.Alias.Origin != [4]int{} {
		view += fmt.Sprintf(" from %v", t.Alias.Origin)
	}
	if t.Alias.Steps != Unit && Count(t.Size) > 1 {
		view += fmt.Sprintf(" by %v", t.Alias.Steps)
	}
	return d.reference(t.Alias.Of) + "{" + view + "}"
}

func (d *dump) list(tensors []*Tensor) string {
	var names []string
	for _, t := range tensors {
		names = append(names, d.reference(t))
	}
	return strings.Join(names, ", ")
}

func (d *dump) leaf(leaf any) string {
	switch leaf := leaf.(type) {
	case *Tensor:
		return d.reference(leaf)
	case kernel.ResultLeaf:
		return "result"
	}
	return fmt.Sprint(leaf)
}
