package passes

import (
	"fmt"
	"slices"

	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// verify checks what every pass relies on and must leave true.
func verify(p *plan.Program) error {
	written, totalled := map[*plan.Tensor]bool{p.Settings: true}, map[*plan.Tensor]bool{}
	for _, b := range p.Bindings {
		written[b.Tensor] = true
	}
	for _, op := range slices.Concat(p.Setup, p.Ops) {
		writes := op.Writes()
		for _, t := range op.Reads() {
			switch {
			case t.Slots > 0 && slices.Contains(writes, t):
			case !written[t] && t.Scope != engine.Source:
				return fmt.Errorf("%v reads %q before it is written", op, t.Name)
			case totalled[t]:
				return fmt.Errorf("%v reads the sum %q, which an earlier reader cleared", op, t.Name)
			case t.Slots > 0:
				totalled[t] = true
			}
		}
		for _, t := range op.Operands() {
			for axis, size := range t.Size {
				if size != 1 && size != op.Space[axis] {
					return fmt.Errorf("%v reads %q, of size %v", op, t.Name, t.Size)
				}
			}
		}
		for _, t := range writes {
			written[t] = true
		}
	}
	return nil
}
