package lower

import (
	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
	"kiln/spec"
)

func globalPooling(size plan.Size) kernel.Pooling {
	pooling := kernel.Pooling{Channels: size[3]}
	for axis := range pooling.Axes {
		n := size[1+axis]
		pooling.Axes[axis] = kernel.PoolAxis{In: n, Out: 1, Kernel: n, Stride: n, Dilation: 1}
	}
	return pooling
}

func (l *lowerer) pooled(what string, in *plan.Tensor, pooling kernel.Pooling) *plan.Tensor {
	out := l.tensor(what, plan.Size{0, pooling.Axes[0].Out, pooling.Axes[1].Out, pooling.Channels})
	l.emit(what, &plan.Op{Space: out.Size, Core: kernel.Pool{Pooling: pooling}, Inputs: []*plan.Tensor{in}, Stores: result(out)})
	return out
}

func result(to *plan.Tensor) []plan.Write { return []plan.Write{{To: to, Value: kernel.Result}} }

func (l *lowerer) pool(in []*value) *value {
	x, kind := in[0], l.layer.Kind
	pooling := globalPooling(x.size)
	pooling.Max, pooling.SkipPadding = kind == spec.MaxPool || kind == spec.GlobalMaxPool, l.layer.SkipPadding
	if kind == spec.MaxPool || kind == spec.AvgPool {
		for axis, w := range l.layer.Window {
			pooling.Axes[axis] = kernel.PoolAxis{
				In: x.size[1+axis], Out: sizeOf(l.layer.Shape)[1+axis],
				Kernel: w.Kernel, Stride: w.Stride, Dilation: w.Dilation, Before: w.Before, After: w.After,
			}
		}
	}
	out := l.pooled(string(kind), x.pixels(), pooling)
	return l.derive(l.held(out), in, func(delta *expr.Expr) {
		x.passBack(func() *expr.Expr {
			inputs := []*plan.Tensor{l.compute("delta", out.Size, delta)}
			if kind == spec.GlobalAvgPool {
				return inputs[0].Expr().Times(1 / float64(x.size[1]*x.size[2]))
			}
			if pooling.Max {
				inputs = append(inputs, x.pixels(), out)
			}
			gradient := l.tensor("gradient", x.size)
			write := result(gradient)
			if !pooling.Tiles() {
				l.store("zeros", gradient, zero)
				write[0].Value = kernel.Result.Add(gradient.Expr())
			}
			l.emit(string(kind)+" gradient", &plan.Op{Space: x.size, Core: kernel.PoolGradient{Pooling: pooling}, Inputs: inputs, Stores: write})
			return gradient.Expr()
		})
	})
}
