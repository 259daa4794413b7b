package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// rescale moves the factors that a convolution's results are multiplied by, such as a batchnorm's, into its weights.
// That saves a multiplication for each result, and lets a max pool join the convolution whatever their signs.
func rescale(p *plan.Program) {
	// Weights stored in bfloat16 would be rounded again, and a tiny factor would give portable Go slow subnormals.
	if p.Mode != plan.Predict || p.ISA.BF16 || !p.ISA.Assembly {
		return
	}
	var ops []*plan.Op
	for _, op := range p.Ops {
		if _, isConv := op.Core.(kernel.Conv); isConv && op.Integers == nil {
			ops = append(ops, rescaleWeights(op)...)
		}
		ops = append(ops, op)
	}
	p.Ops = ops
}

// rescaleWeights changes a convolution, if it can, and returns the operations that make its new weights and bias.
func rescaleWeights(op *plan.Op) []*plan.Op {
	var scaled, scale, shift *expr.Expr
	for _, x := range expr.Nodes(op.Values()...) { // operands come before their users, so the longest chain is last
		if base, factor, offset, _ := affineChain(x); base == kernel.Result && !factor.Is(1) {
			scaled, scale, shift = x, factor, offset
		}
	}
	if scaled == nil || readsResultElsewhere(op, scaled) {
		return nil
	}
	old := op.Inputs[1]
	weights := &plan.Tensor{Name: old.Name + ", scaled", Size: old.Size, Layout: plan.Panels}
	bias := &plan.Tensor{Name: op.Layer() + " shift", Size: plan.Size{1, 1, 1, op.Space[3]}}
	op.Inputs[1] = weights
	op.Rewrite(expr.Replace(scaled, kernel.Result.Add(bias.Expr())))
	derive := func(to *plan.Tensor, value *expr.Expr) *plan.Op {
		return &plan.Op{Layers: op.Layers[:1], What: []string{"rescale"}, Space: to.Size, Stores: []plan.Write{{To: to, Value: value}}}
	}
	return []*plan.Op{derive(weights, old.Expr().Mul(scale)), derive(bias, shift)}
}

func readsResultElsewhere(op *plan.Op, x *expr.Expr) bool {
	without := op.Clone()
	without.Rewrite(expr.Replace(x, expr.Const(0)))
	return slices.Contains(expr.Nodes(without.Values()...), kernel.Result)
}
