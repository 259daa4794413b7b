package plan

import (
	"fmt"
	"strings"

	"kiln/asm/kernel"
)

// Layer names the first layer that the operation works for.
func (op *Op) Layer() string {
	if len(op.Layers) == 0 {
		return "input"
	}
	return op.Layers[0].Name
}

// Summary says what the operation does, and by which algorithm.
func (op *Op) Summary() string {
	what := strings.Join(op.What, ", ")
	switch core := op.Core.(type) {
	case kernel.Conv:
		if op.Integers != nil {
			return what + "; int8"
		} else if core.Dot != 0 {
			return what + "; bf16"
		}
	case kernel.Winograd:
		if core.Raw {
			return what + winograd(core.Tiling, core.Window) + ", transforming weights"
		}
		return what + winograd(core.Tiling, core.Window)
	case kernel.WinogradGradient:
		return what + winograd(core.Tiling, core.Window)
	case kernel.DenseGradient:
		return what + "; weights not transposed"
	}
	return what
}

func winograd(t kernel.Tiling, w kernel.Window) string {
	switch pieces := t.Pieces(w); {
	case t.Planar:
		return fmt.Sprintf("; Winograd %v on planes", t)
	case pieces > 1:
		return fmt.Sprintf("; Winograd %v in %d pieces", t, pieces)
	}
	return fmt.Sprintf("; Winograd %v", t)
}

func (op *Op) String() string {
	names := func(tensors []*Tensor) (list []string) {
		for _, t := range tensors {
			list = append(list, t.Name)
		}
		return list
	}
	return fmt.Sprintf("%q %v: %s: %q <- %q", op.Layer(), op.Space, op.Summary(), names(op.Writes()), names(op.Reads()))
}

func (p *Program) String() string {
	var text strings.Builder
	list := func(indent string, ops []*Op) {
		for _, op := range ops {
			fmt.Fprintf(&text, "%s%v\n", indent, op)
		}
	}
	list("setup: ", p.Setup)
	if p.Phases == nil {
		list("", p.Ops)
	}
	for _, phase := range p.Phases {
		fmt.Fprintf(&text, "phase, shard %d\n", phase.Shard)
		for _, stage := range phase.Stages {
			fmt.Fprintf(&text, "  stage, chunk %d\n", stage.Chunk)
			list("    ", stage.Ops)
		}
	}
	return text.String()
}
