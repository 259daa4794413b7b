package lower

import (
	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/ir"
)

// finisher changes values as they are copied. It reads per-channel tensors through read.
type finisher func(x *expr.Expr, read func(*ir.Tensor) *expr.Expr) *expr.Expr

func (l *lowerer) copy(to, from *ir.Tensor) { l.rearrange(to, from, "copy", nil) }

// rearrange copies between tensors of one size and any layouts.
func (l *lowerer) rearrange(to, from *ir.Tensor, what string, finish finisher) {
	transposes := (to.Layout == ir.Planes) != (from.Layout == ir.Planes)
	read := (*ir.Tensor).Expr
	if to.Layout == ir.Planes { // kernels write vectors along the last axis
		to, from = to.ColumnsLast(), from.ColumnsLast()
		read = func(t *ir.Tensor) *expr.Expr { return t.ColumnsLast().Expr() }
	}
	op, x := &ir.Op{Space: to.Size}, from.Expr()
	if transposes {
		op.Core, op.Inputs, x = kernel.Transpose{}, []*ir.Tensor{from}, kernel.Result
	}
	if finish != nil {
		x = finish(x, read)
	}
	op.Stores = []ir.Write{{To: to, Value: x}}
	l.emit(what, op)
}

func flatSize(size ir.Size) ir.Size { return ir.Size{0, 1, 1, ir.Count(size)} }

// asImage views a flat tensor as an image.
func asImage(flat *ir.Tensor, size ir.Size, channelsLast bool) *ir.Tensor {
	height, width, channels := size[1], size[2], size[3]
	if channelsLast && channels > 1 || height*width == 1 {
		return flat.Aliased(size, ir.Packed, [4]int{}, [4][4]int{{0: 1}, {3: width * channels}, {3: channels}, {3: 1}})
	}
	return flat.Aliased(size, ir.Planes, [4]int{}, [4][4]int{{0: 1}, {3: width}, {3: 1}, {3: height * width}})
}

// within views a box of a tensor.
func (l *lowerer) within(t *ir.Tensor, origin [4]int, size ir.Size) *ir.Tensor {
	layout := ir.Packed
	if origin[3]%l.ISA.Lanes == 0 && (size[3]%l.ISA.Lanes == 0 || origin[3]+size[3] == t.Size[3]) {
		layout = ir.Pixels
	}
	return t.Aliased(size, layout, origin, ir.Unit)
}
