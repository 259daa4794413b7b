package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/isa"
	"kiln/asm/kernel"
	"kiln/gen/compiler/ir"
	"kiln/runtime/engine"
)

// maxPool is the most samples that a kernel takes together.
const maxPool = 32

// weightUse returns the words of weights that a convolution reads or sums, and
// how many rows of one sample share each of them. For other operations both are 0.
func weightUse(set isa.Set, op *ir.Op) (words, rows int) {
	switch core := op.Core.(type) {
	case kernel.Conv:
		return op.Inputs[1].Words(set), core.Positions([2]int{1, 1})
	case kernel.Winograd:
		return op.Inputs[1].Words(set), core.Positions(core.Tiling.Outputs)
	case kernel.DenseGradient:
		return op.Inputs[1].Words(set), 1
	case kernel.WeightGradient:
		return ir.Count(op.Space), core.Positions([2]int{1, 1})
	case kernel.WinogradGradient:
		return ir.Count(op.Space), core.Positions(core.Tiling.Outputs)
	}
	return 0, 0
}

// wantedPool returns how many samples an operation would like at a time: enough
// to fill its register tiles and pay for reading its weights. 0 means any number.
func wantedPool(set isa.Set, op *ir.Op) int {
	const smallWords, enoughRows = 2048, 32
	words, rows := weightUse(set, op)
	if rows == 0 {
		if slices.ContainsFunc(op.Tensors(), func(t *ir.Tensor) bool { return t.Sampled() && t.Words(set) > smallWords }) {
			return 1
		}
		return 0
	}
	if words <= kernel.L1Words && rows >= 8 {
		return 1
	}
	pool := 1
	for pool < maxPool && pool*rows < enoughRows {
		pool *= 2
	}
	return pool
}

// cycles estimates an operation: for one of pool samples if it reads any, otherwise in all.
func cycles(set isa.Set, op *ir.Op, pool int) float64 {
	vectors := float64(ir.Count(op.Space) / op.Space[3] * set.Vectors(op.Space[3]))
	if op.Host != nil {
		return 20 + vectors*float64(set.Lanes)/2
	}
	ending := vectors * (float64(len(expr.Nodes(op.Values()...)))/4 + float64(len(op.Operands())+len(op.Stores)))
	switch core := op.Describe(set).(type) {
	case kernel.Conv:
		return core.Cycles(set, pool) + ending
	case kernel.Winograd:
		return core.Cycles(set, pool) + ending
	case kernel.DenseGradient:
		return core.Cycles(set) + ending
	case kernel.WeightGradient:
		return core.Cycles(set) + ending/float64(pool)
	case kernel.WinogradGradient:
		return core.Cycles(set, pool) + ending/float64(pool)
	case kernel.Pool:
		return ending + vectors*float64(core.Axes[0].Kernel*core.Axes[1].Kernel)
	case kernel.Map:
		return ending
	}
	return ending + 3*vectors
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// weightRate returns the words a cycle at which a network's weights arrive.
// The more there are, the further they come.
func weightRate(p *ir.Program) float64 {
	const l3Words = 4 << 20
	switch words := weightWords(p); {
	case words > l3Words:
		return kernel.MemoryWordsPerCycle / 2
	case words > kernel.L2Words/4:
		return kernel.MemoryWordsPerCycle
	}
	return 2 * kernel.MemoryWordsPerCycle
}

func weightWords(p *ir.Program) (words int) {
	for _, b := range p.Bindings {
		if b.Role == engine.Parameter {
			words += b.Tensor.Words(p.ISA)
		}
	}
	return words
}
