package ir

import (
	"fmt"
	"slices"

	"kiln/asm/expr"
	"kiln/asm/isa"
	"kiln/asm/kernel"
)

// AllSlots is the buffer that holds every copy of a tensor with slots.
type AllSlots struct{ *Tensor }

// Describe returns the operation as asm/kernel takes it.
func (op *Op) Describe(set isa.Set) kernel.Descriptor {
	var in [3]kernel.View
	for i, t := range op.Inputs {
		in[i] = t.View(set)
	}
	ending := op.ending(set)
	switch core := op.Core.(type) {
	case nil:
		return kernel.Map{Size: op.Space, Ending: ending}
	case kernel.Transpose:
		core.Size, core.From, core.Ending = op.Space, in[0], ending
		return core
	case kernel.Conv:
		core.In, core.Weights, core.Ending = in[0], in[1], ending
		return core
	case kernel.Winograd:
		core.In, core.Weights, core.Ending = in[0], in[1], ending
		return core
	case kernel.DenseGradient:
		core.Delta, core.Weights, core.Ending = in[0], in[1], ending
		return core
	case kernel.WinogradWeights:
		core.From, core.Ending = in[0], ending
		return core
	case kernel.WeightGradient:
		core.In, core.Delta, core.Ending = in[0], in[1], ending
		return core
	case kernel.WinogradGradient:
		core.In, core.Delta, core.Ending = in[0], in[1], ending
		return core
	case kernel.Pool:
		core.In, core.Ending = in[0], ending
		return core
	case kernel.PoolGradient:
		core.Delta, core.In, core.Out, core.Ending = in[0], in[1], in[2], ending
		return core
	}
	panic(fmt.Sprintf("no description of a %T", op.Core))
}

func (op *Op) ending(set isa.Set) kernel.Ending {
	var ending kernel.Ending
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
		if t.Slots == 0 || slices.Contains(op.Writes(), t) {
			return expr.Leaf(v)
		}
		total := expr.Const(0)
		for v.Buffer = (AllSlots{t}); v.Offset < t.Slots*t.SlotWords(set); v.Offset += t.SlotWords(set) {
			total, clears = total.Add(expr.Leaf(v)), append(clears, kernel.Write{To: v, Value: expr.Const(0)})
		}
		return total
	})
	merged := expr.Merge()
	for _, w := range op.Stores {
		ending.Stores = append(ending.Stores, kernel.Write{To: view(w.To), Value: merged(withViews(w.Value))})
	}
	for _, w := range op.Sums {
		ending.Sums = append(ending.Sums, kernel.Write{To: view(w.To), Value: merged(withViews(w.Value))})
	}
	ending.Stores = append(ending.Stores, clears...)
	return ending
}

// SlotWords returns the distance between slots. They share no pair of cache
// lines, and do not fall in the same sets.
func (t *Tensor) SlotWords(set isa.Set) int {
	const pair = 2 * kernel.LineWords
	return ((t.Words(set)+pair-1)/pair | 1) * pair
}

// Kernel generates the operation's code.
func (op *Op) Kernel(set isa.Set) kernel.Kernel {
	return kernel.Generate(set, op.Describe(set), op.Schedule)
}

// Parts returns the number of parts that the operation's kernel has.
func (op *Op) Parts(set isa.Set) int { return op.Kernel(set).Parts }
