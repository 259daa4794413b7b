package passes

import (
	"cmp"
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// maxMicrobatch is the most samples that a kernel takes together.
const maxMicrobatch = 32

// wantedMicrobatch returns how many samples an operation would like at a time: enough
// to fill its register tiles and pay for reading its weights. 0 means any number.
func wantedMicrobatch(set target.Set, op *plan.Op) int {
	const smallWords = 2048
	use := op.WeightUse(set)
	if use.Rows == 0 {
		if slices.ContainsFunc(op.Tensors(), func(t *plan.Tensor) bool { return t.Sampled() && t.Words(set) > smallWords }) {
			return 1
		}
		return 0
	}
	if use.Words <= set.L1Words && use.Rows >= 8 {
		return 1
	}
	microbatch := 1
	for microbatch < maxMicrobatch && microbatch*use.Rows < kernel.EnoughRows {
		microbatch *= 2
	}
	return microbatch
}

// cycles estimates an operation: for one sample of a microbatch if it reads any, otherwise in all.
func cycles(set target.Set, op *plan.Op, microbatch int) float64 {
	vectors := float64(plan.Count(op.Space) / op.Space[3] * set.Vectors(op.Space[3]))
	if op.Host != nil {
		return cmp.Or(op.Host.Cycles, 20+float64(vectors*float64(set.Lanes)/2))
	}
	arithmetic, accesses := len(expr.Nodes(op.Values()...)), len(op.Operands())+len(op.Stores)
	epilogue := float64(vectors * float64(arithmetic+4*accesses) / 4) // four operations take as long as one access
	if op.SumsSamples() {
		epilogue /= float64(microbatch)
	}
	return op.CoreCycles(set, microbatch) + epilogue
}

// fetchCycles is the time that some words take to come from memory.
func fetchCycles(set target.Set, words int) float64 {
	return float64(words) / float64(set.MemoryWordsPerCycle)
}

// trafficWords counts what an operation reads and writes, over a full batch in training and for one sample in prediction.
func trafficWords(p *plan.Program, op *plan.Op) (words int) {
	samples := p.Samples
	if p.Mode == plan.Predict {
		samples = 1
	}
	for _, t := range op.Tensors() {
		each := min(t.Words(p.ISA), plan.Count(op.Space)) // it may touch only a band
		if t.Sampled() {
			each *= samples * p.PerSample(op)
		}
		words += each
	}
	return words
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// weightRate returns the words a cycle at which a network's weights arrive.
// The more there are, the further they come.
func weightRate(p *plan.Program) float64 {
	rate := float64(p.ISA.MemoryWordsPerCycle)
	switch words := weightWords(p); {
	case words > p.ISA.L3Words:
		return rate / 2
	case words > p.ISA.L2Words/4:
		return rate
	}
	return 2 * rate
}

func weightWords(p *plan.Program) (words int) {
	for _, b := range p.Bindings {
		if b.Role == engine.Parameter {
			words += b.Tensor.Words(p.ISA)
		}
	}
	return words
}
