package passes

import (
	"kiln/asm/target"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

func always(p *plan.Program) interval { return interval{0, len(p.Ops)} }

// extent is where a tensor is used: in which operations, stages and phases.
type extent struct {
	ops, stages, phases interval // each as the operations that they hold
	stage               *plan.Stage
	phase               *plan.Phase
}

// imageWords in a sample are enough to stream from memory by themselves.
const imageWords = 2 << 10

// allocate gives each tensor the narrowest scope that holds all its uses, and
// memory that tensors alive at other times use too.
func allocate(p *plan.Program) {
	tensors, extents := findExtents(p)
	crowded := weightWords(p) > 2*p.ISA.L2Words
	renewed, lives := renewed(p), passingWeights(p)
	var whole, images, worker, passing, sums []tenant
	for _, t := range tensors {
		e, words := extents[t], t.Words(p.ISA)
		shared := e.phase == nil || e.phase.InParts()
		t.Bypass = renewed[t] && words > p.ISA.L2Words/4
		life, passes := lives[t]
		switch {
		case t.Scope == engine.Source || t.Scope == engine.Destination:
		case passes:
			t.Scope, passing = engine.Weights, append(passing, tenant{t, words, life})
		case t.Sum:
			t.Scope, t.Slots, sums = engine.Slot, 1, append(sums, tenant{Tensor: t, life: e.phases})
		case renewed[t] && words > transientWords(p):
			t.Scope, whole = engine.Whole, append(whole, tenant{t, words, e.phases})
		case !t.Sampled():
			t.Scope, t.Offset = engine.Weights, p.WeightWords
			t.Cold = crowded && words > 4*p.ISA.L1Words
			p.WeightWords += target.InOddLines(words)
		case t.Kept:
			t.Scope, whole = engine.Whole, append(whole, tenant{t, p.Room(t, p.Samples) * words, always(p)})
		case shared && words >= imageWords && !t.Ragged():
			t.Scope, images = engine.Whole, append(images, tenant{t, words, e.phases})
		case shared:
			t.Scope, whole = engine.Whole, append(whole, tenant{t, p.Room(t, p.Samples) * words, e.phases})
		case e.stage == nil:
			t.Scope, worker = engine.Shard, append(worker, tenant{t, p.Room(t, e.phase.Shard) * words, e.stages})
		default:
			t.Scope, worker = engine.Chunk, append(worker, tenant{t, p.Room(t, e.stage.Chunk) * words, e.ops})
		}
	}
	p.WholeWords, p.WorkerWords = packShared(whole, images, p.Samples), pack(worker)
	placePassing(p, passing, lives)
	placeSums(p, sums)
	for _, t := range worker {
		if t.Zero != 0 && t.Halo != [2][2]int{} {
			p.Fills = append(p.Fills, engine.Fill{Offset: t.Offset, Words: t.words, Bits: t.Zero})
		}
	}
	p.Allocated = true
}

// packShared keeps each sample's images together, after the other tensors, so that
// memory which is used again stays with the core that has the sample.
func packShared(others, images []tenant, samples int) (words int) {
	const reach = 1 << 27 // of a kernel's displacements, with room to spare
	pitch := target.InOddLines(pack(images))
	if len(images) == 0 || pitch*min(samples, 2*maxMicrobatch) > reach {
		for _, t := range images {
			others = append(others, tenant{t.Tensor, samples * t.words, t.life})
		}
		return pack(others)
	}
	words = pack(others)
	for _, t := range images {
		t.Offset, t.Pitch = words+t.Offset, pitch
	}
	return words + samples*pitch
}

func findExtents(p *plan.Program) ([]*plan.Tensor, map[*plan.Tensor]extent) {
	var tensors []*plan.Tensor
	extents := map[*plan.Tensor]extent{}
	use := func(here extent, used ...*plan.Tensor) {
		for _, t := range used {
			e, seen := extents[t]
			if !seen {
				e, tensors = here, append(tensors, t)
			}
			e.ops, e.stages, e.phases = e.ops.join(here.ops), e.stages.join(here.stages), e.phases.join(here.phases)
			if e.stage != here.stage {
				e.stage = nil
			}
			if e.phase != here.phase {
				e.phase = nil
			}
			extents[t] = e
		}
	}
	use(extent{}, p.Settings)
	for _, b := range p.Bindings {
		use(extent{}, b.Tensor)
	}
	for _, op := range p.Setup {
		use(extent{}, op.Writes()...)
	}
	position := 0
	for _, phase := range p.Phases {
		here := extent{phase: phase, phases: interval{position, position - 1}}
		for _, stage := range phase.Stages {
			here.phases.last += len(stage.Ops)
		}
		for _, here.stage = range phase.Stages {
			here.stages = interval{position, position + len(here.stage.Ops) - 1}
			for _, op := range here.stage.Ops {
				here.ops = interval{position, position}
				use(here, op.Tensors()...)
				position++
			}
		}
	}
	return tensors, extents
}
