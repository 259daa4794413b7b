package passes

import (
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// skippingGain is the factor by which skipping zeros must win, since their number is only a guess.
const skippingGain = 0.92

// orSkippingZeros returns the best form of a product so far or, if that gains enough, one that leaves out the zeros of its input.
func orSkippingZeros(p *plan.Program, rate float64, op *plan.Op, best []*plan.Op) []*plan.Op {
	form := skippingZeros(p, op)
	if form == nil {
		return best
	}
	computesLess := arithmeticCycles(p, form) < skippingGain*arithmeticCycles(p, best)
	manyWeights := op.Inputs[1].Words(p.ISA) > p.ISA.L2Words/4
	waitsLess := p.Mode == plan.Predict && manyWeights && formCycles(p, rate, form) < skippingGain*formCycles(p, rate, best)
	if computesLess || waitsLess {
		return form
	}
	return best
}

// skippingZeros returns nil for an operation that cannot.
func skippingZeros(p *plan.Program, op *plan.Op) []*plan.Op {
	if !p.ISA.HasFlags() || len(op.Inputs) == 0 || op.Inputs[0].Root().Zeros == 0 || op.Inputs[0].View(p.ISA).Stride[3] != 1 {
		return nil
	}
	op, zeros := op.Clone(), op.Inputs[0].Root().Zeros
	if p.Mode != plan.Predict && zeros < rectifiedZeros { // too few would be in both rows of a pair
		return nil
	}
	switch core := op.Core.(type) {
	case kernel.Conv:
		if !core.OneMatrix() || core.Dot != 0 || core.Axes[0][0].Taps*core.Axes[1][0].Taps == 0 {
			return nil
		}
		core.Skipping = kernel.NewSkipping(p.ISA, zerosOfPairs(p, zeros), core.Filters)
		if op.Core = core; p.Mode == plan.Predict && core.Positions([2]int{1, 1}) == 1 {
			return withWidePanels(op, core)
		}
	case kernel.WeightGradient:
		if !core.OneMatrix() || core.Accumulates || core.Positions([2]int{1, 1}) > 1 || op.Ragged() {
			return nil
		}
		core.Skipping, core.Samples = kernel.NewSkipping(p.ISA, zerosOfPairs(p, zeros), core.Filters), p.Samples
		op.Core = core
	default:
		return nil
	}
	return []*plan.Op{op}
}

// zerosOfPairs returns the share of the places at which two rows are both zero. In training, batchnorm and
// dropout keep rows apart. In prediction, neighbouring rows have many of their zeros in the same channels.
func zerosOfPairs(p *plan.Program, zeros float64) float64 {
	correlation := 0.0
	if p.Mode == plan.Predict {
		correlation = 0.4
	}
	return zeros * (zeros + float64(correlation*(1-zeros)))
}

// withWidePanels serves a dense layer, one sample of which mostly waits for its weights.
func withWidePanels(op *plan.Op, conv kernel.Conv) []*plan.Op {
	weights := op.Inputs[1]
	widen := kernel.WidePanels{Window: conv.Window, Panel: conv.Skipping.Panel}
	wide := &plan.Tensor{Name: weights.Name + ", in wide panels", Size: widen.Size()}
	conv.Wide = true
	op.Core, op.Inputs[1] = conv, wide
	return []*plan.Op{derived(op, "widen panels", wide, widen, weights), op}
}
