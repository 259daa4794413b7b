// Package passes turns lowered operations into a plan: fewer and cheaper
// kernels, an order to run them in, and a place for every tensor.
package passes

import (
	"fmt"
	"io"

	"kiln/gen/compiler/plan"
)

// passes holds the passes in order, each with what must come before it and why.
var passes = []struct {
	name string
	run  func(*plan.Program)
}{
	{"prune", prune},                 // first, so that unread values do not fill an epilogue
	{"siblings", mergeSiblings},      // before fuse, while a convolution only stores its result
	{"fuse", fuse},                   // before algorithms, whose costs count the epilogue
	{"prune", prune},                 // fusing leaves stores that nothing reads
	{"rescale", rescale},             // before algorithms, which derive other forms from the weights
	{"zeros", expectZeros},           // after fuse, which shows what each ReLU is applied to
	{"algorithms", chooseAlgorithms}, // adds conversions of inputs and weights
	{"fuse", fuse},                   // moves those conversions into the kernels before them
	{"prune", prune},
	{"pools", absorbPools}, // after algorithms, since Winograd saves more
	{"prune", prune},
	{"bytes", narrowPools}, // takes the pools that are left; fuse has put the scales that it moves up first
	{"inline", inline},     // takes what fuse could not move up
	{"prune", prune},
	{"hoist", hoist},         // after algorithms, so that it takes the conversions of weights too
	{"fold", fold},           // after fuse, which makes its chains, and hoist, whose Setup it adds to
	{"band", band},           // after all rewriting of epilogues, which it copies into each band
	{"slab", slab},           // after band, which saves more where it applies
	{"divide", divide},       // after band, so that each band gets its cost and parts; sets BySample, Cycles and Samples
	{"recompute", recompute}, // after divide, which tells it where phases will end
	{"prune", prune},
	{"precompute", precompute}, // after recompute, which changes what the backward pass reads
	{"prune", prune},
	{"schedule", schedule},     // the list of operations is final from here on
	{"allocate", allocate},     // after schedule, whose phases and stages are the scopes and lifetimes
	{"bypass", bypassImages},   // after allocate, which says what outlives a phase
	{"anticipate", anticipate}, // after allocate, which settles what is far from the cache
	{"refine", refine},         // last, since it looks at the kernels as they will be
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
