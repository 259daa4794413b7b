package plan

import (
	"fmt"
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/target"
)

// AllSlots is the buffer that holds every copy of a tensor with slots.
type AllSlots struct{ *Tensor }

// Describe returns the operation as asm/kernel takes it.
func (op *Op) Describe(set target.Set) kernel.Descriptor {
	var in [3]kernel.View
	for i, t := range op.Inputs {
		in[i] = t.View(set)
	}
	epilogue := op.epilogue(set)
	switch core := op.Core.(type) {
	case nil:
		return kernel.Map{Size: op.Space, Epilogue: epilogue}
	case kernel.Transpose:
		core.Size, core.From, core.Epilogue = op.Space, in[0], epilogue
		return core
	case kernel.Conv:
		core.In, core.Weights, core.Epilogue = in[0], in[1], epilogue
		return core
	case kernel.Winograd:
		core.In, core.Weights, core.Epilogue = in[0], in[1], epilogue
		return core
	case kernel.DenseGradient:
		core.Delta, core.Weights, core.Epilogue = in[0], in[1], epilogue
		return core
	case kernel.WinogradWeights:
		core.From, core.Epilogue = in[0], epilogue
		return core
	case kernel.WeightGradient:
		core.In, core.Delta, core.Epilogue = in[0], in[1], epilogue
		return core
	case kernel.WinogradGradient:
		core.In, core.Delta, core.Epilogue = in[0], in[1], epilogue
		return core
	case kernel.Pool:
		core.In, core.Epilogue = in[0], epilogue
		return core
	case kernel.PoolGradient:
		core.Delta, core.In, core.Out, core.Epilogue = in[0], in[1], in[2], epilogue
		return core
	}
	panic(fmt.Sprintf("no description of a %T", op.Core))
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
		epilogue.Stores = append(epilogue.Stores, kernel.Write{To: view(w.To), Value: merged(withViews(w.Value))})
	}
	for _, w := range op.Sums {
		epilogue.Sums = append(epilogue.Sums, kernel.Write{To: view(w.To), Value: merged(withViews(w.Value))})
	}
	epilogue.Stores = append(epilogue.Stores, clears...)
	return epilogue
}

// SlotWords returns the distance between slots. They share no pair of cache
// lines, and do not fall in the same sets.
func (t *Tensor) SlotWords(set target.Set) int {
	const pair = 2 * kernel.LineWords
	return ((t.Words(set)+pair-1)/pair | 1) * pair
}

// Kernel generates the operation's code.
func (op *Op) Kernel(set target.Set) kernel.Kernel {
	return kernel.Generate(set, op.Describe(set), op.Schedule)
}

// Parts returns the number of parts that the operation's kernel has.
func (op *Op) Parts(set target.Set) int { return op.Kernel(set).Parts }
