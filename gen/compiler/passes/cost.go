package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// maxMicrobatch is the most samples that a kernel takes together.
const maxMicrobatch = 32

// weightUse returns the words of weights that a convolution reads or sums, and
// how many rows of one sample share each of them. For other operations both are 0.
func weightUse(set target.Set, op *plan.Op) (words, rows int) {
	switch core := op.Core.(type) {
	case kernel.Conv:
		return op.Inputs[1].Words(set), core.Positions([2]int{1, 1})
	case kernel.Winograd:
		return op.Inputs[1].Words(set), core.Positions(core.Tiling.Outputs)
	case kernel.DenseGradient:
		return op.Inputs[1].Words(set), 1
	case kernel.WeightGradient:
		return plan.Count(op.Space), core.Positions([2]int{1, 1})
	case kernel.WinogradGradient:
		return plan.Count(op.Space), core.Positions(core.Tiling.Outputs)
	}
	return 0, 0
}

// wantedMicrobatch returns how many samples an operation would like at a time: enough
// to fill its register tiles and pay for reading its weights. 0 means any number.
func wantedMicrobatch(set target.Set, op *plan.Op) int {
	const smallWords, enoughRows = 2048, 32
	words, rows := weightUse(set, op)
	if rows == 0 {
		if slices.ContainsFunc(op.Tensors(), func(t *plan.Tensor) bool { return t.Sampled() && t.Words(set) > smallWords }) {
			return 1
		}
		return 0
	}
	if words <= kernel.L1Words && rows >= 8 {
		return 1
	}
	microbatch := 1
	for microbatch < maxMicrobatch && microbatch*rows < enoughRows {
		microbatch *= 2
	}
	return microbatch
}

// cycles estimates an operation: for one sample of a microbatch if it reads any, otherwise in all.
func cycles(set target.Set, op *plan.Op, microbatch int) float64 {
	vectors := float64(plan.Count(op.Space) / op.Space[3] * set.Vectors(op.Space[3]))
	if op.Host != nil {
		return 20 + vectors*float64(set.Lanes)/2
	}
	epilogue := vectors * (float64(len(expr.Nodes(op.Values()...)))/4 + float64(len(op.Operands())+len(op.Stores)))
	switch core := op.Describe(set).(type) {
	case kernel.Conv:
		return core.Cycles(set, microbatch) + epilogue
	case kernel.Winograd:
		return core.Cycles(set, microbatch) + epilogue
	case kernel.DenseGradient:
		return core.Cycles(set) + epilogue
	case kernel.WeightGradient:
		return core.Cycles(set) + epilogue/float64(microbatch)
	case kernel.WinogradGradient:
		return core.Cycles(set, microbatch) + epilogue/float64(microbatch)
	case kernel.Pool:
		return epilogue + vectors*float64(core.Axes[0].Kernel*core.Axes[1].Kernel)
	case kernel.Map:
		return epilogue
	}
	return epilogue + 3*vectors
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// weightRate returns the words a cycle at which a network's weights arrive.
// The more there are, the further they come.
func weightRate(p *plan.Program) float64 {
	const l3Words = 4 << 20
	switch words := weightWords(p); {
	case words > l3Words:
		return kernel.MemoryWordsPerCycle / 2
	case words > kernel.L2Words/4:
		return kernel.MemoryWordsPerCycle
	}
	return 2 * kernel.MemoryWordsPerCycle
}

func weightWords(p *plan.Program) (words int) {
	for _, b := range p.Bindings {
		if b.Role == engine.Parameter {
			words += b.Tensor.Words(p.ISA)
		}
	}
	return words
}
