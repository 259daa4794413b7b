package passes

import (
	"cmp"

	"kiln/asm/target"
	"kiln/gen/compiler/plan"
)

// bypassImages has images written straight to memory, if the rest of the batch would push them
// out of every cache before a later phase reads them. That spares reading what they replace.
func bypassImages(p *plan.Program) {
	if p.ISA.Lanes < target.LineWords { // each store must fill a line
		return
	}
	stores, firstRead := map[*plan.Tensor]int{}, map[*plan.Tensor]*plan.Phase{}
	for _, phase := range p.Phases {
		for _, op := range phase.Ops() {
			for _, w := range op.Stores {
				stores[w.To.Root()]++
			}
			for _, t := range op.Reads() {
				firstRead[t] = cmp.Or(firstRead[t], phase)
			}
		}
	}
	for _, phase := range p.Phases {
		for _, op := range phase.Ops() {
			for _, w := range op.Stores {
				t := w.To
				large := t.Pitch > 0 && p.Samples*t.Words(p.ISA) > p.ISA.L3Words
				wholeLines := t.Layout == plan.NHWC && t.Size[3]%target.LineWords == 0 && t.PerWord <= 1
				if large && wholeLines && stores[t] == 1 && firstRead[t] != phase && op.Host == nil && !op.Traits().Partial {
					t.Bypass = true
				}
			}
		}
	}
}
