package passes

import (
	"slices"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// fewestFastTerms is the least depth, and the fewest filters, that could pay for packing the rows.
const fewestFastTerms = 32

// With fewer tiles or channels, Winograd's products wait for their operands, which are several times the layer's.
const fewestFastTiles, fewestFastChannels = 96, 128

// With fewer registers a tile loads too much for its arithmetic, and Zen 3 runs it more slowly than a plain one.
const fewestFastRegisters = 32

// fastInnerGain is the factor by which the fast inner product must beat the plain one, to pay for a second kernel.
const fastInnerGain = 0.92

// orFastInner returns a form as it is or, if that gains enough, with the fast inner product in its convolution.
func orFastInner(p *plan.Program, rate float64, form []*plan.Op) []*plan.Op {
	fast := withFastInner(p, form)
	if fast != nil && arithmeticCycles(p, fast) < fastInnerGain*arithmeticCycles(p, form) && formCycles(p, rate, fast) < formCycles(p, rate, form) {
		return fast
	}
	return form
}

// withFastInner returns nil for a form that cannot have it.
func withFastInner(p *plan.Program, form []*plan.Op) []*plan.Op {
	if p.ISA.AddsPerCycle == 0 || p.ISA.Registers < fewestFastRegisters {
		return nil
	}
	op := form[len(form)-1].Clone()
	var balancing kernel.Balancing
	switch core := op.Core.(type) {
	case kernel.Conv:
		if core.Dot != 0 {
			return nil
		}
		core.FastInner, balancing.Window = true, core.Window
		op.Core = core
	case kernel.Winograd:
		if core.Raw || core.Positions(core.Tiling.Outputs) < fewestFastTiles || core.Channels < fewestFastChannels {
			return nil
		}
		core.FastInner, balancing.Window, balancing.Tiling = true, core.Window, &core.Tiling
		op.Core = core
	default:
		return nil
	}
	if op.Inputs[0].View(p.ISA).Stride[3] != 1 || !balancing.OneMatrix() {
		return nil
	}
	factorSize, weightSize := balancing.Sizes()
	if min(factorSize[3], weightSize[3]) < fewestFastTerms {
		return nil
	}
	weights := op.Inputs[1]
	factors := &plan.Tensor{Name: weights.Name + " factors", Size: factorSize}
	balanced := &plan.Tensor{Name: weights.Name + ", balanced", Size: weightSize, Layout: plan.Panels}
	form = append(slices.Clone(form[:len(form)-1]),
		derived(op, "balance weights", factors, kernel.DepthFactors{Balancing: balancing}, weights),
		derived(op, "balance weights", balanced, kernel.BalancedWeights{Balancing: balancing}, weights, factors))
	op.Inputs = []*plan.Tensor{op.Inputs[0], balanced, factors}
	if core, direct := op.Core.(kernel.Conv); direct && packsFirst(p, core.Window, balanced) {
		pack := kernel.PackRows{Window: core.Window}
		packed := &plan.Tensor{Name: op.Inputs[0].Name + ", packed", Size: pack.Size()}
		packed.Size[0] = op.Space[0]
		form = append(form, derived(op, "pack rows", packed, pack, op.Inputs[0], factors))
		op.Core, op.Inputs = core.OnPackedRows(), []*plan.Tensor{packed, balanced}
	}
	return append(form, op)
}

// arithmeticCycles estimates a form's work on one sample of many.
func arithmeticCycles(p *plan.Program, form []*plan.Op) (total float64) {
	for _, op := range form {
		if op.Sampled() {
			total += cycles(p.ISA, op, max(1, wantedMicrobatch(p.ISA, op)))
		}
	}
	return total
}

// packsFirst reports whether an operation of its own packs the rows, so that the parts and panels
// of a dense or a large layer need not each do so. Windows that overlap would take too much memory.
func packsFirst(p *plan.Program, w kernel.Window, weights *plan.Tensor) bool {
	overlap := slices.ContainsFunc(w.Axes[:], func(a []kernel.Axis) bool { return a[0].Count > 1 && a[0].Taps > a[0].Stride })
	positions := w.Positions([2]int{1, 1})
	return !overlap && (positions == 1 || weights.Words(p.ISA) > p.ISA.L2Words)
}
