package passes

import (
	"slices"

	"kiln/gen/compiler/plan"
)

// placeSums has sums share memory, which then stays in cache. Each finds it
// zero, because the reader of the one before has cleared it.
func placeSums(p *plan.Program, sums []tenant) {
	countSlots(p)
	cleared := map[*plan.Tensor]bool{}
	for _, op := range p.Ops {
		for _, t := range op.Operands() {
			cleared[t] = cleared[t] || t.Sum && !slices.Contains(op.Writes(), t)
		}
	}
	for i, t := range sums {
		sums[i].words = t.Slots * t.SlotWords(p.ISA)
		if !cleared[t.Tensor] { // a host writes it even though nothing reads it
			sums[i].life = always(p)
		}
	}
	words := pack(sums)
	for _, t := range sums {
		t.Offset += p.WeightWords
	}
	p.WeightWords += words
}

// countSlots gives each sum a copy for each task that adds to it. It comes
// last, because a kernel's parts depend on where its tensors are.
func countSlots(p *plan.Program) {
	for _, phase := range p.Phases {
		for _, stage := range phase.Stages {
			for _, op := range stage.Ops {
				sums, tasks := slices.DeleteFunc(op.Writes(), func(t *plan.Tensor) bool { return !t.Sum }), 0
				if op.BySample {
					tasks = ceilDiv(p.Samples, phase.Shard)
				} else if len(sums) > 0 && op.Host == nil { // the parts of a host write apart
					tasks = op.Parts(p.ISA)
				}
				for _, t := range sums {
					t.Slots = max(t.Slots, tasks)
				}
			}
		}
	}
}
