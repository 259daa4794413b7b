package lower

import (
	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/graph"
	"kiln/gen/compiler/plan"
	"kiln/spec"
)

func (l *lowerer) poolingOf(p graph.Pooling) kernel.Pooling {
	in, out := l.sizeOf(p.In), l.sizeOf(p.Out)
	pooling := kernel.Pooling{Channels: in[3], Max: p.By == spec.ReduceMax, Sum: p.By == spec.ReduceSum, SkipPadding: p.SkipPadding}
	for axis, w := range p.Window {
		pooling.Axes[axis] = kernel.PoolAxis{
			In: in[1+axis], Out: out[1+axis], Kernel: w.Kernel, Stride: w.Stride, Dilation: w.Dilation, Before: w.Before, After: w.After,
		}
	}
	return pooling
}

func (l *lowerer) pool(what string, p graph.Pooling, x *value) *value {
	in, out := l.vectors(x), l.tensor(what, l.sizeOf(p.Out))
	pooling := l.poolingOf(p)
	l.emitCore(what, kernel.Pool{Pooling: pooling}, out, in)
	v := l.held(p.Out, out)
	if l.training() && pooling.Gathers() { // now, so that the backward pass need not have the larger image
		v.winners = l.tensor("winners", out.Size)
		l.emitCore("winners", kernel.PoolWinners{Pooling: pooling}, v.winners, in, out)
	}
	return v
}

func (l *lowerer) gatheredPoolGradient(what string, p graph.Pooling, delta, winners *plan.Tensor) *value {
	core, gradient := kernel.GatheredPoolGradient{Pooling: l.poolingOf(p)}, l.tensor("gradient", l.sizeOf(p.In))
	for axis, a := range core.Axes {
		first, last := a.Reach()
		delta.Reach(axis, first, last)
		winners.Reach(axis, first, last)
	}
	l.emitCore(what, core, gradient, delta, winners)
	return l.held(p.In, gradient)
}

func (l *lowerer) poolGradient(what string, p graph.Pooling, in []*value) *value {
	if l.poolingOf(p).Gathers() {
		return l.gatheredPoolGradient(what, p, l.nhwc(in[0]), in[2].winners)
	}
	inputs := make([]*plan.Tensor, len(in))
	for i, v := range in {
		inputs[i] = l.vectors(v)
	}
	core, gradient := kernel.PoolGradient{Pooling: l.poolingOf(p)}, l.tensor("gradient", l.sizeOf(p.In))
	if core.Tiles() {
		l.emitCore(what, core, gradient, inputs...)
	} else {
		l.store("zeros", gradient, expr.Const(0))
		l.emitCore(what, core, gradient, inputs...).Stores[0].Value = kernel.Result.Add(gradient.Expr())
	}
	return l.held(p.In, gradient)
}
