package passes

import (
	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
)

// quantisedForm returns a quantised convolution in integers or, where that is cheaper, in
// float32 on the same whole numbers. Winograd's algorithms can save more than narrow products do.
func quantisedForm(p *plan.Program, rate float64, op *plan.Op) []*plan.Op {
	floats := inWholeFloats(p, rate, op)
	if !p.ISA.Assembly { // Go multiplies integers more slowly than floats
		return floats
	}
	best := inIntegers(p, rate, op)
	// A set that multiplies bytes promises exact sums.
	if p.ISA.VNNI || p.ISA.SDOT || formCycles(p, rate, best) <= formCycles(p, rate, floats) {
		return best
	}
	return floats
}

// wholeGain is the factor by which a form must beat the plain one, to pay for its larger operands.
const wholeGain = 0.95

// inIntegers returns the cheapest form whose sums are exact.
func inIntegers(p *plan.Program, rate float64, op *plan.Op) []*plan.Op {
	best := narrowed(p, op, integerFormat(p.ISA))
	least, others := float64(wholeGain*formCycles(p, rate, best)), wholeWinogradForms(p, op)
	if form := narrowedTaps(p, op, integerFormat(p.ISA)); form != nil {
		others = append(others, form)
	}
	for _, form := range others {
		if cost := formCycles(p, rate, form); cost < least {
			best, least = form, cost
		}
	}
	return best
}

func inWholeFloats(p *plan.Program, rate float64, op *plan.Op) []*plan.Op {
	from, convolution := op.Inputs[0], op.Clone()
	whole := &plan.Tensor{Name: from.Name + ", rounded", Size: from.Size, Halo: from.Halo, Zeros: from.Root().Zeros}
	rounding := plan.Write{To: whole, Value: nearest(from.Expr())}
	if from.Layout == plan.NCHW {
		whole.Layout = plan.NCHW
		rounding = plan.Write{To: whole.ColumnsLast(), Value: nearest(planes(p, from))}
	}
	convolution.Integers, convolution.Inputs[0] = nil, whole
	round := &plan.Op{Layers: op.Layers[:1], What: []string{"round"}, Space: rounding.To.Size, Stores: []plan.Write{rounding}}
	return append([]*plan.Op{round}, bestForm(p, rate, convolution)...)
}

// nearest rounds a small x, with ties to even, by a sum that has no bits left for a fraction.
func nearest(x *expr.Expr) *expr.Expr {
	const allWhole = 3 << 22
	return x.Plus(allWhole).Plus(-allWhole)
}
