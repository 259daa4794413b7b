package lower

import (
	"kiln/asm/expr"
	"kiln/gen/ir"
)

// These layers move values and compute nothing.

func (l *lowerer) flatten(in []*value) *value { return l.flattened(in[0], l.layer.ChannelsLast) }

func (l *lowerer) flattened(x *value, channelsLast bool) *value {
	size := flatSize(x.size)
	if size == x.size {
		return x
	}
	out := l.lazy(size, func() *ir.Tensor {
		flat := l.tensor("flat", size)
		x.copyTo(asImage(flat, x.size, channelsLast))
		return flat
	})
	if x.scalars == nil {
		out.image, out.channelsLast = x, channelsLast
	} else if channelsLast == l.Network.Input.ChannelsLast || x.size[3] == 1 { // the samples are flat already
		out.scalars = func(bool) *ir.Tensor {
			if l.Network.Input.Mean != nil {
				return nil
			}
			return x.scalars(false).Root()
		}
	}
	return l.derive(out, []*value{x}, func(delta *expr.Expr) {
		x.passBack(func() *expr.Expr {
			image := l.tensor("delta", x.size)
			l.rearrange(image, asImage(l.compute("delta", size, delta), x.size, channelsLast), nil)
			return image.Expr()
		})
	})
}

func (l *lowerer) reshape(in []*value) *value {
	flat, out := l.flattened(in[0], false), l.tensor("reshape", sizeOf(l.layer.Shape))
	l.rearrange(out, asImage(flat.pixels(), out.Size, false), nil)
	return l.derive(l.held(out), []*value{flat}, func(delta *expr.Expr) {
		flat.passBack(func() *expr.Expr {
			gradient := l.tensor("delta", flat.size)
			l.rearrange(asImage(gradient, out.Size, false), l.compute("delta", out.Size, delta), nil)
			return gradient.Expr()
		})
	})
}

func (l *lowerer) concat(in []*value) *value {
	origins := make([][4]int, len(in))
	for i := 1; i < len(in); i++ {
		origins[i][3] = origins[i-1][3] + in[i-1].size[3]
	}
	return l.place(l.tensor("concat", sizeOf(l.layer.Shape)), in, origins)
}

func (l *lowerer) pad(in []*value) *value {
	out := l.compute("zeros", sizeOf(l.layer.Shape), expr.Const(0))
	return l.place(out, in, [][4]int{{1: l.layer.Window[0].Before, 2: l.layer.Window[1].Before}})
}

// place copies values into boxes of a tensor.
func (l *lowerer) place(out *ir.Tensor, in []*value, origins [][4]int) *value {
	for i, x := range in {
		x.copyTo(l.within(out, origins[i], x.size))
	}
	return l.derive(l.held(out), in, func(delta *expr.Expr) {
		gradient := l.compute("delta", out.Size, delta)
		for i, x := range in {
			x.passBack(l.within(gradient, origins[i], x.size).Expr)
		}
	})
}
