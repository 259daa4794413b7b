package passes

import (
	"cmp"
	"fmt"
	"slices"

	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// lease is the words that a tensor holds, and when.
type lease struct {
	name        string
	words, life interval
}

// verifyMemory checks that every tensor lies within its memory, and overlaps no other that is alive.
func verifyMemory(p *plan.Program) error {
	var weights, sums, whole, worker []*lease
	tensors, extents := findExtents(p)
	lives, allOfSetup := passingWeights(p), interval{0, len(p.Setup)}
	laterSamples := p.WholeWords // where the images of samples after the first begin
	firstSum := p.WeightWords    // they come after all other weights
	for _, t := range tensors {
		e, words := extents[t], t.Words(p.ISA)
		holds := func(words int, life interval) *lease {
			return &lease{t.Name, interval{t.Offset, t.Offset + words - 1}, life}
		}
		life, passes := lives[t]
		switch {
		case passes:
			weights = append(weights, holds(words, life))
		case t.Scope == engine.Weights:
			weights = append(weights, holds(words, allOfSetup))
		case t.Scope == engine.Slot:
			sums = append(sums, holds(t.Slots*t.SlotWords(p.ISA), e.phases))
			firstSum = min(firstSum, t.Offset)
		case t.Scope == engine.Whole && t.Pitch > 0:
			whole, laterSamples = append(whole, holds(words, e.phases)), p.WholeWords-(p.Samples-1)*t.Pitch
		case t.Scope == engine.Whole && !t.Sampled():
			whole = append(whole, holds(words, e.phases))
		case t.Scope == engine.Whole && t.Kept:
			whole = append(whole, holds(p.Room(t, p.Samples)*words, always(p)))
		case t.Scope == engine.Whole:
			whole = append(whole, holds(p.Room(t, p.Samples)*words, e.phases))
		case t.Scope == engine.Shard && e.phase != nil:
			worker = append(worker, holds(p.Room(t, e.phase.Shard)*words, e.stages))
		case t.Scope == engine.Chunk && e.stage != nil:
			worker = append(worker, holds(p.Room(t, e.stage.Chunk)*words, e.ops))
		case t.Scope == engine.Shard || t.Scope == engine.Chunk:
			return fmt.Errorf("%q is used outside its scope, %s", t.Name, plan.ScopeName(t.Scope))
		}
	}
	return cmp.Or(verifyLeases(weights, firstSum), verifyLeases(sums, p.WeightWords), verifyLeases(whole, laterSamples), verifyLeases(worker, p.WorkerWords))
}

// verifyLeases sweeps through time, and compares each new lease with its neighbours in memory.
func verifyLeases(leases []*lease, words int) error {
	byStart := slices.SortedStableFunc(slices.Values(leases), func(a, b *lease) int { return a.life.first - b.life.first })
	byEnd := slices.SortedStableFunc(slices.Values(leases), func(a, b *lease) int { return a.life.last - b.life.last })
	var alive []*lease // in the order of memory
	find := func(l *lease) int {
		at, _ := slices.BinarySearchFunc(alive, l, func(a, b *lease) int { return a.words.first - b.words.first })
		return at
	}
	for _, l := range byStart {
		if l.words.first < 0 || l.words.last >= words {
			return fmt.Errorf("%q lies outside its memory", l.name)
		}
		for ; byEnd[0].life.last < l.life.first; byEnd = byEnd[1:] {
			at := find(byEnd[0])
			alive = slices.Delete(alive, at, at+1)
		}
		at := find(l)
		for _, other := range alive[max(at-1, 0):min(at+1, len(alive))] {
			if other.words.overlaps(l.words) {
				return fmt.Errorf("%q overlaps %q while both are alive", l.name, other.name)
			}
		}
		alive = slices.Insert(alive, at, l)
	}
	return nil
}
