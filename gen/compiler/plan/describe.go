package plan

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/target"
)

// AllSlots is the buffer that holds every copy of a sum.
type AllSlots struct{ *Tensor }

// core returns the operation's core, which for an elementwise one is a map.
func (op *Op) core() kernel.Core {
	if op.Core == nil {
		return kernel.Map{}
	}
	return op.Core
}

func (op *Op) bind(set target.Set, epilogue kernel.Epilogue) kernel.Core {
	var inputs []kernel.View
	for _, t := range op.Inputs {
		inputs = append(inputs, t.View(set))
	}
	space := op.Space
	space[0] = max(space[0], Samples)
	return op.core().Bind(space, inputs, epilogue)
}

// Describe returns the operation as asm/kernel takes it.
func (op *Op) Describe(set target.Set) kernel.Core { return op.bind(set, op.epilogue(set)) }

// Traits returns those of the operation's core.
func (op *Op) Traits() kernel.Traits {
	if op.Host != nil {
		return kernel.Traits{WholeBatch: op.SumsSamples()}
	}
	return op.core().Traits()
}

// WeightUse returns that of the operation's core.
func (op *Op) WeightUse(set target.Set) kernel.WeightUse {
	if op.Host != nil {
		return op.Host.Weights
	}
	return op.bind(set, kernel.Epilogue{}).WeightUse(set)
}

// CoreCycles estimates the operation's core. That depends on where the results go, but not on their expressions.
func (op *Op) CoreCycles(set target.Set, microbatch int) float64 {
	return op.bind(set, op.destinations(set)).Cycles(set, microbatch)
}

// destinations returns an epilogue that says only where the results go.
func (op *Op) destinations(set target.Set) (e kernel.Epilogue) {
	for _, w := range op.Stores {
		e.Stores = append(e.Stores, kernel.Write{To: w.To.View(set), Value: kernel.Result})
	}
	return e
}

// Split says how to cut the operation, if it is worth some number of parts.
func (op *Op) Split(set target.Set, parts int) kernel.Schedule {
	return op.bind(set, op.destinations(set)).Split(set, parts)
}

func (op *Op) epilogue(set target.Set) kernel.Epilogue {
	var epilogue kernel.Epilogue
	var clears []kernel.Write
	view := func(t *Tensor) kernel.View {
		v := t.View(set)
		for axis, size := range t.Size {
			if size == 1 && op.Space[axis] != 1 {
				v.Stride[axis] = 0
			}
		}
		return v
	}
	withViews := expr.Substitute(func(t *Tensor) *expr.Expr {
		v := view(t)
		if !t.Sum || slices.Contains(op.Writes(), t) {
			return expr.Leaf(v)
		}
		v.Buffer, v.Slots, v.SlotWords = AllSlots{t}, t.Slots, t.SlotWords(set)
		clears = append(clears, kernel.Write{To: v, Value: expr.Const(0)})
		if lost := v; t.Compensated {
			lost.Offset += t.lostAt(set)
			clears = append(clears, kernel.Write{To: lost, Value: expr.Const(0)})
		}
		return expr.Leaf(v)
	})
	merged := expr.Merge()
	for _, w := range op.Stores {
		to := view(w.To)
		to.Bypass = w.To.Root().Bypass && !to.Exact
		epilogue.Stores = append(epilogue.Stores, kernel.Write{To: to, Value: merged(withViews(w.Value))})
	}
	for _, w := range op.Sums {
		epilogue.Sums = append(epilogue.Sums, kernel.Write{To: view(w.To), Value: merged(withViews(w.Value)), Lost: w.To.lostAt(set)})
	}
	epilogue.Stores = append(epilogue.Stores, clears...)
	return epilogue
}

// lostAt returns how far a sum's compensation lies after it, or 0 if it has none.
func (t *Tensor) lostAt(set target.Set) int {
	if !t.Compensated {
		return 0
	}
	return t.Words(set) / 2
}

// SlotWords returns the distance between slots. They share no pair of cache
// lines, and do not fall in the same sets.
func (t *Tensor) SlotWords(set target.Set) int {
	const pair = 2 * target.LineWords
	return ((t.Words(set)+pair-1)/pair | 1) * pair
}

// Kernel generates the operation's code.
func (op *Op) Kernel(set target.Set) kernel.Kernel {
	return kernel.Generate(set, op.Describe(set), op.Schedule)
}

// Parts returns the number of parts that the operation's kernel has.
func (op *Op) Parts(set target.Set) int {
	if op.Host != nil {
		return max(op.Host.Parts, 1)
	}
	return kernel.Parts(set, op.Describe(set), op.Schedule)
}
