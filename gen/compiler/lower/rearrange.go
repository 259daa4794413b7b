package lower

import (
	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// finisher changes values as they are copied. It reads per-channel tensors through read.
type finisher func(x *expr.Expr, read func(*plan.Tensor) *expr.Expr) *expr.Expr

func (l *lowerer) copy(to, from *plan.Tensor) { l.rearrange(to, from, "copy", nil) }

// rearrange copies between tensors of one size and any layouts.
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

func flatSize(size plan.Size) plan.Size { return plan.Size{0, 1, 1, plan.Count(size)} }

// asImage views a flat tensor as an image.
func asImage(flat *plan.Tensor, size plan.Size, channelsLast bool) *plan.Tensor {
	height, width, channels := size[1], size[2], size[3]
	if channelsLast && channels > 1 || height*width == 1 {
		return flat.Aliased(size, plan.Packed, [4]int{}, [4][4]int{{0: 1}, {3: width * channels}, {3: channels}, {3: 1}})
	}
	return flat.Aliased(size, plan.NCHW, [4]int{}, [4][4]int{{0: 1}, {3: width}, {3: 1}, {3: height * width}})
}

// within views a box of a tensor.
func (l *lowerer) within(t *plan.Tensor, origin [4]int, size plan.Size) *plan.Tensor {
	layout := plan.Packed
	if origin[3]%l.ISA.Lanes == 0 && (size[3]%l.ISA.Lanes == 0 || origin[3]+size[3] == t.Size[3]) {
		layout = plan.NHWC
	}
	return t.Aliased(size, layout, origin, plan.Unit)
}
