package lower

import (
	"slices"

	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
	"kiln/spec"
)

func (l *lowerer) add(in []*value) *value {
	sum, size := expr.Const(0), in[0].size
	for _, x := range in {
		sum = sum.Add(x.expr())
	}
	return l.derive(l.held(l.compute("add", size, sum)), in, func(delta *expr.Expr) {
		shared := l.compute("delta", size, delta)
		for _, x := range in {
			x.passBack(shared.Expr)
		}
	})
}

func (l *lowerer) sub(in []*value) *value {
	a, b := in[0], in[1]
	return l.derive(l.held(l.compute("sub", a.size, a.expr().Sub(b.expr()))), in, func(delta *expr.Expr) {
		delta = l.compute("delta", a.size, delta).Expr()
		a.passBack(func() *expr.Expr { return delta })
		b.passBack(func() *expr.Expr { return delta.Times(-1) })
	})
}

func (l *lowerer) mul(in []*value) *value {
	a, b := in[0], in[1]
	return l.derive(l.held(l.compute("mul", a.size, a.expr().Mul(b.expr()))), in, func(delta *expr.Expr) {
		delta = l.compute("delta", a.size, delta).Expr()
		a.passBack(func() *expr.Expr { return delta.Mul(b.expr()) })
		b.passBack(func() *expr.Expr {
			if b.size == a.size {
				return delta.Mul(a.expr())
			}
			mean := l.pooled("gate gradient", l.compute("mul gradient", a.size, delta.Mul(a.expr())), globalPooling(a.size))
			return mean.Expr().Times(float64(a.size[1] * a.size[2]))
		})
	})
}

func (l *lowerer) scale(in []*value) *value { return l.bias(l.weigh(in[0])) }

// weigh multiplies each channel by the layer's weight.
func (l *lowerer) weigh(x *value) *value {
	weight := l.perChannel(spec.Weight)
	return l.derive(l.held(l.compute("scale", x.size, x.expr().Mul(weight.Expr()))), []*value{x}, func(delta *expr.Expr) {
		l.learnSum(weight, "weight gradient", x.size, delta.Mul(x.expr()))
		x.passBack(func() *expr.Expr { return delta.Mul(weight.Expr()) })
	})
}

func (l *lowerer) prelu(in []*value) *value {
	x, size, slope := in[0].expr(), in[0].size, l.perChannel(spec.Weight)
	return l.derive(l.held(l.compute("prelu", size, x.IfPositive(x, x.Mul(slope.Expr())))), in, func(delta *expr.Expr) {
		l.learnSum(slope, "slope gradient", size, delta.Mul(x.AtMost(0)))
		in[0].passBack(func() *expr.Expr { return x.IfPositive(delta, delta.Mul(slope.Expr())) })
	})
}

func (l *lowerer) dropout(in []*value) *value {
	x := in[0]
	if !l.training() || l.layer.Rate == 0 && l.Options.Mode == plan.Train {
		return x
	}
	mask := l.tensor("mask", x.size)
	draw := &plan.Op{Space: x.size, Stores: []plan.Write{{To: mask}}}
	draw.Host = &plan.Host{Method: "Dropout", Args: []any{mask, slices.Index(l.Network.Layers, l.layer), l.layer.Rate}}
	if l.Options.Mode == plan.Gradients {
		mask.Kept, l.Taps[engine.Mask(l.layer.Name)] = true, mask
	}
	values := x.expr()
	l.emit("draw mask", draw)
	return l.derive(l.held(l.compute("dropout", x.size, values.Mul(mask.Expr()))), in, func(delta *expr.Expr) {
		x.passBack(func() *expr.Expr { return delta.Mul(mask.Expr()) })
	})
}
