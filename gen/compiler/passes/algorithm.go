package passes

import (
	"math"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// inexactGain is the factor by which an algorithm must beat direct convolution
// in float32, which is the most exact.
const inexactGain = 0.97

// chooseAlgorithms gives each convolution its cheapest form: a list of
// operations, of which the last is the convolution itself.
func chooseAlgorithms(p *plan.Program) {
	var ops []*plan.Op
	rate, rounded := weightRate(p), roundedCopies{}
	for _, op := range p.Ops {
		form := bestForm(p, rate, op)
		rounded.record(op, form)
		rounded.reuse(form[len(form)-1])
		ops = append(ops, form...)
	}
	p.Ops = ops
}

func bestForm(p *plan.Program, rate float64, op *plan.Op) []*plan.Op {
	if op.Integers != nil {
		return quantisedForm(p, rate, op)
	}
	direct, inexact := []*plan.Op{op}, winogradForms(p, op)
	if form := bfloat16Form(p, op); form != nil {
		inexact = append(inexact, form)
	}
	direct = orSkippingZeros(p, rate, op, orFastInner(p, rate, direct))
	if len(inexact) == 0 {
		return direct
	}
	best, least := inexact[0], math.Inf(1)
	for _, form := range inexact {
		if cost := formCycles(p, rate, form); cost < least {
			best, least = form, cost
		}
	}
	if best = orFastInner(p, rate, best); formCycles(p, rate, best) < inexactGain*formCycles(p, rate, direct) {
		return best
	}
	return direct
}

// derived returns the operation of a form in which a core makes a tensor.
func derived(of *plan.Op, what string, to *plan.Tensor, core kernel.Core, inputs ...*plan.Tensor) *plan.Op {
	return &plan.Op{
		Layers: of.Layers[:1], What: []string{what}, Direction: of.Direction, Space: to.Size,
		Core: core, Inputs: inputs, Stores: []plan.Write{{To: to, Value: kernel.Result}},
	}
}

// formCycles estimates a form for one sample, with the time that its weights take to arrive at a rate.
func formCycles(p *plan.Program, rate float64, form []*plan.Op) (total float64) {
	op := form[len(form)-1]
	for _, conversion := range form[:len(form)-1] {
		if conversion.Sampled() && conversion.Core != nil {
			total += cycles(p.ISA, conversion, 1)
		} else if conversion.Sampled() {
			total += float64(cycles(p.ISA, conversion, 1) / 2) // it is likely to fuse
		} else if p.Mode != plan.Predict { // new weights are converted at every step
			total += 2 * float64(plan.Count(conversion.Space)) / rate / float64(p.Samples)
			if conversion.Traits().Partial { // balancing, which takes several passes
				total += cycles(p.ISA, conversion, 1) / float64(p.Samples)
			}
		}
	}
	use := op.WeightUse(p.ISA)
	at := func(microbatch int) float64 {
		compute, fetch := cycles(p.ISA, op, microbatch), float64(use.Words)/rate/float64(microbatch)
		if microbatch == 1 {
			fetch = float64(fetch * (1 - use.Unread))
		}
		return max(compute, fetch) + float64(min(compute, fetch)/4)
	}
	microbatch := wantedMicrobatch(p.ISA, op)
	if p.Mode == plan.Predict { // one plan serves single samples and batches
		return total + float64((at(1)+at(microbatch))/2)
	}
	return total + at(min(microbatch, p.Samples)) + subgridCycles(p, op)
}

// Int8Gains estimates how many times as fast each convolution of a lowered
// program would be in 8 bits, by the name of its layer.
func Int8Gains(p *plan.Program) map[string]float64 {
	const maxDepth = (1 << 31) / (255 * largestWeight) // of a sum that cannot overflow
	expectZeros(p)
	gains, rate := map[string]float64{}, weightRate(p)
	for _, op := range p.Ops {
		if _, ok := op.Core.(kernel.Conv); ok && op.Layers[0].Quantisable() && plan.Count(op.Inputs[1].Size)/op.Space[3] < maxDepth {
			quantised := op.Clone()
			quantised.Integers = &plan.Range{High: 255}
			gains[op.Layer()] = formCycles(p, rate, bestForm(p, rate, op)) / formCycles(p, rate, inIntegers(p, rate, quantised))
		}
	}
	return gains
}
