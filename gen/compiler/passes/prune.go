package passes

import (
	"slices"

	"kiln/gen/compiler/plan"
)

// prune removes writes that nothing reads, and operations left with none.
func prune(p *plan.Program) {
	needed := map[*plan.Tensor]bool{}
	unneeded := func(w plan.Write) bool { return !needed[w.To.Root()] && !w.To.Root().Kept }
	var kept []*plan.Op
	for _, op := range slices.Backward(p.Ops) {
		if op.Host == nil {
			op.Stores, op.Sums = slices.DeleteFunc(op.Stores, unneeded), slices.DeleteFunc(op.Sums, unneeded)
		}
		if op.Host != nil || len(op.Stores)+len(op.Sums) > 0 {
			kept = append(kept, op)
			for _, t := range op.Reads() {
				needed[t] = true
			}
		}
	}
	slices.Reverse(kept)
	p.Ops = kept
}
