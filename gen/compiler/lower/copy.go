package lower

import (
	"slices"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// leg is one loop of a copy.
type leg struct {
	count    int
	to, from [4]int
}

var noLeg = leg{1, unitStep, unitStep}

// legs cuts the runs of two views at each other's boundaries, if they allow that.
func legs(to, from view) (all []leg, ok bool) {
	written, read := merged(to.runs), merged(from.runs)
	for len(written) > 0 {
		w, r := &written[len(written)-1], &read[len(read)-1]
		count := min(w.count, r.count)
		if max(w.count, r.count)%count != 0 {
			return nil, false
		}
		all = slices.Insert(all, 0, leg{count, w.step, r.step})
		*w, *r = w.every(count), r.every(count)
		written, read = merged(written), merged(read)
	}
	return all, true
}

// take removes the first leg that passes a test. If none does, it returns a leg of one step.
func take(all *[]leg, test func(leg) bool) leg {
	i := slices.IndexFunc(*all, test)
	if i < 0 {
		return noLeg
	}
	found := (*all)[i]
	*all = slices.Delete(*all, i, i+1)
	return found
}

// copy moves elements between views, in vectors along the destination's contiguous axis.
func (l *lowerer) copy(to, from view) {
	loops, ok := legs(to, from)
	if !ok {
		flat := l.tensor("flat", plan.Size{to.base.Size[0], 1, 1, elements(from.runs)})
		l.copy(whole(flat), from)
		l.copy(to, whole(flat))
		return
	}
	written := take(&loops, func(g leg) bool { return g.to == unitStep })
	inner := []leg{written}
	transposes := written.from != unitStep && written.from != [4]int{}
	if transposes {
		inner = []leg{take(&loops, func(g leg) bool { return g.from == unitStep }), written}
	}
	// In the source's order, a copy of a whole tensor has the space of the kernel that makes it.
	slices.SortStableFunc(loops, func(a, b leg) int { return slices.Compare(b.from[:], a.from[:]) })
	if len(loops)+len(inner) > 3 {
		l.copyInLoops(to, from, loops, inner)
		return
	}
	if len(loops) == 1 && !transposes && loops[0].from == rowStep {
		loops = append(loops, noLeg)
	}
	var toRuns, fromRuns [3]run
	for axis, g := range slices.Concat(slices.Repeat([]leg{noLeg}, 3-len(loops)-len(inner)), loops, inner) {
		toRuns[axis], fromRuns[axis] = run{g.count, g.to}, run{g.count, g.from}
	}
	destination := to.alias(toRuns, to.layoutAlong(toRuns, 2, l.ISA.Lanes))
	if transposes {
		l.emitCore("copy", kernel.Transpose{}, destination, from.alias(fromRuns, from.layoutAlong(fromRuns, 1, l.ISA.Lanes)))
	} else {
		l.store("copy", destination, from.alias(fromRuns, from.layoutAlong(fromRuns, 2, l.ISA.Lanes)).Expr())
	}
}

// copyInLoops serves a copy with more loops than a tensor has axes.
func (l *lowerer) copyInLoops(to, from view, loops, inner []leg) {
	core := kernel.Copy{Transposes: len(inner) == 2}
	for _, g := range slices.Concat(loops, inner) {
		core.Loops = append(core.Loops, kernel.CopyLoop{Count: g.count, To: g.to, From: g.from})
	}
	fromOrigin := func(v view) *plan.Tensor { return v.base.Aliased(v.base.Size, plan.Packed, v.origin, plan.Unit) }
	l.emitCore("copy", core, fromOrigin(to), fromOrigin(from))
}

func elements(runs []run) int {
	count := 1
	for _, r := range runs {
		count *= r.count
	}
	return count
}
