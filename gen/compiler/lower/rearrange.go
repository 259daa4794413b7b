package lower

import (
	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// finisher changes values as they are copied. It reads per-channel tensors through read.
type finisher func(x *expr.Expr, read func(*plan.Tensor) *expr.Expr) *expr.Expr

// rearrange copies between images of one size and any layouts.
func (l *lowerer) rearrange(to, from *plan.Tensor, what string, finish finisher) {
	transposes := (to.Layout == plan.NCHW) != (from.Layout == plan.NCHW)
	read := (*plan.Tensor).Expr
	if to.Layout == plan.NCHW { // kernels write vectors along the last axis
		to, from = to.ColumnsLast(), from.ColumnsLast()
		read = func(t *plan.Tensor) *expr.Expr { return t.ColumnsLast().Expr() }
	}
	op, x := &plan.Op{Space: to.Size}, from.Expr()
	if transposes {
		op.Core, op.Inputs, x = kernel.Transpose{}, []*plan.Tensor{from}, kernel.Result
	}
	if finish != nil {
		x = finish(x, read)
	}
	op.Stores = []plan.Write{{To: to, Value: x}}
	l.emit(what, op)
}

// inPlanes returns a copy of an image with each channel together.
func (l *lowerer) inPlanes(from *plan.Tensor, what string, finish finisher) *plan.Tensor {
	planes := l.tensor("planes", from.Size)
	planes.Layout = plan.NCHW
	l.rearrange(planes, from, what, finish)
	return planes
}
