// Package passes turns lowered operations into a plan: fewer and cheaper
// kernels, an order to run them in, and a place for every tensor.
package passes

import (
	"fmt"
	"io"

	"kiln/gen/compiler/plan"
)

var passes = []struct {
	name string
	run  func(*plan.Program)
}{
	{"prune", prune},
	{"fuse", fuse},
	{"prune", prune},
	{"algorithms", chooseAlgorithms},
	{"fuse", fuse},
	{"prune", prune},
	{"hoist", hoist},
	{"fold", fold},
	{"band", band},
	{"divide", divide},
	{"recompute", recompute},
	{"prune", prune},
	{"precompute", precompute},
	{"prune", prune},
	{"schedule", schedule},
	{"allocate", allocate},
	{"anticipate", anticipate},
}

// Run plans a program. If dump is not nil, the program is written to it after each pass.
func Run(p *plan.Program, dump io.Writer) error {
	for _, pass := range passes {
		pass.run(p)
		if dump != nil {
			if _, err := fmt.Fprintf(dump, "# after %s\n%v\n", pass.name, p); err != nil {
				return err
			}
		}
		if err := verify(p); err != nil {
			return fmt.Errorf("fault in kiln's %s pass: %w", pass.name, err)
		}
	}
	return nil
}
