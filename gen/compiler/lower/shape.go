package lower

import (
	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
)

// These layers move values and compute nothing.

func (l *lowerer) flatten(in []*value) *value { return l.flattened(in[0], l.layer.ChannelsLast) }

func (l *lowerer) flattened(x *value, channelsLast bool) *value {
	size := flatSize(x.size)
	if size == x.size {
		return x
	}
	out := l.lazy(size, func() *plan.Tensor {
		flat := l.tensor("flat", size)
		x.copyTo(asImage(flat, x.size, channelsLast))
		return flat
	})
	if x.scalars == nil {
		out.image, out.channelsLast = x, channelsLast
	} else if channelsLast == l.Network.Input().ChannelsLast || x.size[3] == 1 { // the samples are flat already
		out.scalars = func(bool) *plan.Tensor {
			if l.Network.Input().Mean != nil {
				return nil
			}
			return x.scalars(false).Root()
		}
	}
	return l.derive(out, []*value{x}, func(delta *expr.Expr) {
		x.passBack(func() *expr.Expr {
			image := l.tensor("delta", x.size)
			l.copy(image, asImage(l.compute("delta", size, delta), x.size, channelsLast))
			return image.Expr()
		})
	})
}

func (l *lowerer) reshape(in []*value) *value {
	flat, out := l.flattened(in[0], false), l.tensor("reshape", sizeOf(l.layer.Shape))
	l.copy(out, asImage(flat.pixels(), out.Size, false))
	return l.derive(l.held(out), []*value{flat}, func(delta *expr.Expr) {
		flat.passBack(func() *expr.Expr {
			gradient := l.tensor("delta", flat.size)
			l.copy(asImage(gradient, out.Size, false), l.compute("delta", out.Size, delta))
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

func (l *lowerer) depthToSpace(in []*value) *value {
	x, out := in[0], l.tensor("blocks", sizeOf(l.layer.Shape))
	rows, columns := l.layer.Window[0].Kernel, l.layer.Window[1].Kernel
	part := plan.Size{0, x.size[1], x.size[2], out.Size[3]}
	// eachCell pairs a run of the deep tensor's channels with the same cell of every block of the wide one.
	eachCell := func(deep, wide *plan.Tensor, visit func(run, cells *plan.Tensor)) {
		for cell := range rows * columns {
			visit(l.within(deep, [4]int{3: cell * part[3]}, part),
				wide.Aliased(part, plan.NHWC, [4]int{1: cell / columns, 2: cell % columns}, [4][4]int{{0: 1}, {1: rows}, {2: columns}, {3: 1}}))
		}
	}
	eachCell(x.pixels(), out, func(run, cells *plan.Tensor) { l.copy(cells, run) })
	return l.derive(l.held(out), in, func(delta *expr.Expr) {
		x.passBack(func() *expr.Expr {
			gradient := l.tensor("delta", x.size)
			eachCell(gradient, l.compute("delta", out.Size, delta), func(run, cells *plan.Tensor) { l.copy(run, cells) })
			return gradient.Expr()
		})
	})
}

// place copies values into boxes of a tensor.
func (l *lowerer) place(out *plan.Tensor, in []*value, origins [][4]int) *value {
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
