package passes

import (
	"math"
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

const largestWeight = 127

// wholeWinogradForms lists the ways to do a quantised convolution exactly by Winograd's algorithms, in 16 bits.
func wholeWinogradForms(p *plan.Program, op *plan.Op) (forms [][]*plan.Op) {
	if op.Inputs[0].Layout == plan.NCHW {
		return nil
	}
	window := op.Core.(kernel.Conv).Window
	for _, tiling := range pixelTilings(&window, kernel.MaxWholePoints) {
		tiling.Whole = true
		input, weight := tiling.Largest(op.Integers.High, largestWeight)
		if tooMuchCode(tiling, window) || max(input, weight) > math.MaxInt16 {
			continue
		}
		n := narrowing{program: p, op: op, format: shortsFormat(p.ISA)}
		sum := n.shiftedBack(tiling.LostBits())
		if sum == nil {
			continue
		}
		convolution := n.convolution(sum)
		core := convolution.Core.(kernel.Conv)
		core.Axes = window.Axes
		transform := transformWeights(convolution, core.Window, tiling)
		convolution.Core, convolution.Inputs[1] = kernel.Winograd{Conv: core, Tiling: tiling}, transform.Stores[0].To
		form := append(n.ops, transform, convolution)
		forms = append(forms, form)
		if p.ISA.VNNI && p.ISA.AddsPerCycle > 0 && tiling.Pieces(window) == 1 && core.Channels >= fewestCrossedWords && input+weight <= math.MaxInt16 {
			forms = append(forms, crossed(form))
		}
	}
	return forms
}

// fewestCrossedWords is the least depth that could pay for the cross sums.
const fewestCrossedWords = 12

// crossed returns a form with the fast inner product.
func crossed(form []*plan.Op) []*plan.Op {
	op := form[len(form)-1].Clone()
	core, arrange := op.Core.(kernel.Winograd), kernel.CrossedWeights{Size: op.Inputs[1].Size}
	weights := &plan.Tensor{Name: op.Inputs[1].Name + ", crossed", Size: arrange.ResultSize(), Layout: plan.Panels}
	cross := &plan.Op{
		Layers: op.Layers[:1], What: []string{"cross weights"}, Space: weights.Size,
		Core: arrange, Inputs: []*plan.Tensor{op.Inputs[1]}, Stores: []plan.Write{{To: weights, Value: kernel.Result}},
	}
	core.Crossed = true
	op.Core, op.Inputs[1] = core, weights
	return append(slices.Clone(form[:len(form)-1]), cross, op)
}

// shiftedBack returns the sum as a float32, given a Result that is the sum shifted left.
// It returns nil if any weights could need the bits that were lost.
func (n *narrowing) shiftedBack(lost int) *expr.Expr {
	x := kernel.Result
	weights, inputs := n.op.Inputs[1], n.op.Integers
	fits := func(largestInput int) bool {
		return largestInput*largestWeight*plan.Count(weights.Size)/weights.Size[3] < 1<<(31-lost)
	}
	const middle = 128
	switch {
	case fits(inputs.High):
		return x.Apply(vec.ToFloat, 0).Times(math.Ldexp(1, -lost))
	case inputs.Low == 0 && fits(middle): // the sum for inputs less their middle needs a bit fewer
		x = x.Combine(vec.AddInt, n.weightSums(-math.Ldexp(middle, lost))).Apply(vec.ShiftRightSigned, lost)
		return x.Combine(vec.AddInt, n.weightSums(middle)).Apply(vec.ToFloat, 0)
	}
	return nil
}
