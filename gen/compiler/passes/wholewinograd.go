package passes

import (
	"math"
	"math/bits"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

const (
	largestWeight = 127
	// wholeWinogradGain is the factor by which it must beat direct convolution, to pay for its larger weights and code.
	wholeWinogradGain = 0.9
)

// wholeWinogradForms lists the ways to do a quantised convolution exactly by Winograd's algorithms, in 16 bits.
func wholeWinogradForms(p *plan.Program, op *plan.Op) (forms [][]*plan.Op) {
	if op.Inputs[0].Layout == plan.NCHW {
		return nil
	}
	window := op.Core.(kernel.Conv).Window
	for _, tiling := range pixelTilings(&window, kernel.MaxWholePoints) {
		if tiling.Whole = true; tooMuchCode(tiling, window) || !tiling.Fits(op.Integers.High, largestWeight) {
			continue
		}
		n := narrowing{program: p, op: op, format: shortsFormat(p.ISA)}
		sum := n.divided(tiling.Multiple())
		if sum == nil {
			continue
		}
		convolution := n.convolution(sum)
		core := convolution.Core.(kernel.Conv)
		core.Axes = window.Axes
		transform := transformWeights(convolution, core.Window, tiling)
		convolution.Core, convolution.Inputs[1] = kernel.Winograd{Conv: core, Tiling: tiling}, transform.Stores[0].To
		forms = append(forms, append(n.ops, transform, convolution))
	}
	return forms
}

// divided returns the sum as a float32, given a Result that is a multiple of it modulo 2 to the 32. An odd
// factor has an inverse, but each factor of two costs a bit. It returns nil if any weights could need more than are left.
func (n *narrowing) divided(multiple int) *expr.Expr {
	twos, x := bits.TrailingZeros(uint(multiple)), kernel.Result
	if odd := uint32(multiple >> twos); odd > 1 {
		x = x.Combine(vec.MulInt, integer(inverse(odd)))
	}
	weights, inputs := n.op.Inputs[1], n.op.Integers
	fits := func(largestInput int) bool {
		return largestInput*largestWeight*plan.Count(weights.Size)/weights.Size[3] < 1<<(31-twos)
	}
	const middle = 128
	switch {
	case fits(inputs.High):
		return x.Apply(vec.ToFloat, 0).Times(math.Ldexp(1, -twos))
	case inputs.Low == 0 && fits(middle): // the sum for inputs less their middle needs a bit fewer
		x = x.Combine(vec.AddInt, n.weightSums(-math.Ldexp(middle, twos))).Apply(vec.ShiftRightSigned, twos)
		return x.Combine(vec.AddInt, n.weightSums(middle)).Apply(vec.ToFloat, 0)
	}
	return nil
}

// inverse returns that of an odd number modulo 2 to the 32, by Newton's method.
func inverse(odd uint32) uint32 {
	x := odd
	for x*odd != 1 {
		x *= 2 - x*odd
	}
	return x
}
