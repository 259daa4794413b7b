package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

// roundedCopies holds, by each quantised convolution's input, the tensor that its form rounds that into.
// A residual sum that would round the same input reads the copy, so the input itself is never stored.
type roundedCopies map[*plan.Tensor]*plan.Tensor

func (r roundedCopies) record(op *plan.Op, form []*plan.Op) {
	if op.Integers == nil || op.Integers.Low < 0 || op.Inputs[0].Layout != plan.NHWC {
		return
	}
	steps := op.Inputs[0]
	rounding := slices.IndexFunc(form, func(op *plan.Op) bool { return slices.Contains(op.Operands(), steps) })
	r[steps] = form[rounding].Stores[0].To
}

func (r roundedCopies) reuse(op *plan.Op) {
	for _, x := range expr.Nodes(op.Values()...) {
		if x.Op != vec.ToFloat || x.Args[0].Op != vec.ToInt {
			continue
		}
		if steps, _ := x.Args[0].Args[0].Leaf.(*plan.Tensor); r[steps] != nil {
			op.Rewrite(expr.Replace(x, widened(r[steps])))
			r.reuse(op) // the nodes are new
			return
		}
	}
}

// widened reads a tensor of whole numbers, none negative, as floats.
func widened(t *plan.Tensor) *expr.Expr {
	x := t.Expr()
	if t.PerWord <= 1 {
		return x
	}
	if t.Zero != 0 { // adding 128 to a byte flipped its top bit
		x = x.Combine(vec.Xor, integer(t.Zero))
	}
	return x.Apply(vec.Widen, 32/t.PerWord).Apply(vec.ToFloat, 0)
}
