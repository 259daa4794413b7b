package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

// The shares of zeros after a ReLU. Trained networks mostly have more.
const (
	rectifiedZeros = 0.5
	residualZeros  = 0.2 // a block's input, which is added, is seldom negative
)

// pooledShare of an image's zeros outlast a max pool, since neighbours are often zero together.
const pooledShare = 0.7

// expectZeros notes about how much of each tensor will be zero.
func expectZeros(p *plan.Program) {
	for _, op := range p.Ops {
		for _, w := range op.Stores {
			switch whole := w.To.Root(); {
			case w.Value == nil:
			case w.Value == kernel.Result && w.To == whole && isMaxPool(op):
				whole.Zeros = pooledShare * op.Inputs[0].Root().Zeros
			case w.To == whole:
				whole.Zeros = zerosOf(w.Value)
			default: // one piece of a concatenation
				whole.Zeros += float64(zerosOf(w.Value)*float64(plan.Count(w.To.Size))) / float64(plan.Count(whole.Size))
			}
		}
	}
}

func isMaxPool(op *plan.Op) bool {
	pool, isPool := op.Core.(kernel.Pool)
	return isPool && pool.Max
}

func zerosOf(x *expr.Expr) float64 {
	switch x.Op {
	case vec.Load:
		if t, ok := x.Leaf.(*plan.Tensor); ok {
			return t.Root().Zeros
		}
	case vec.Max:
		if x.Args[0].Is(0) {
			return zerosOfReLU(x.Args[1])
		}
	case vec.Min: // a bound of 1 is a hardsigmoid's, most of whose values are on its ramp
		if x.Args[0].Op == vec.Const && x.Args[0].Value > 1 {
			return zerosOf(x.Args[1])
		}
	case vec.Mul:
		return max(zerosOf(x.Args[0]), zerosOf(x.Args[1]))
	case vec.IfLess: // a gradient that passes only where its activation is above zero, or below a bound
		if x.Args[3].Is(0) && x.Args[0].Is(0) {
			return max(zerosOf(x.Args[1]), zerosOf(x.Args[2]))
		} else if x.Args[3].Is(0) {
			return zerosOf(x.Args[2])
		}
	}
	return 0
}

func zerosOfReLU(x *expr.Expr) float64 {
	images := slices.DeleteFunc(expr.Nodes(x), func(leaf *expr.Expr) bool {
		t, isTensor := leaf.Leaf.(*plan.Tensor)
		return leaf != kernel.Result && (!isTensor || !t.Sampled())
	})
	if len(images) > 1 {
		return residualZeros
	}
	return rectifiedZeros
}
