package lower

import (
	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
	"kiln/spec"
)

func (l *lowerer) layerNorm(in []*value) *value {
	x, size := in[0].expr(), in[0].size
	mean := func(x *expr.Expr) *expr.Expr { return x.SumAcross().Times(1 / float64(size[3])) }
	centred := x.Sub(mean(x))
	deviation := mean(centred.Square()).Plus(l.layer.Eps).Sqrt()
	normal := centred.Div(deviation)
	weight, bias := l.perChannel(spec.Weight), l.perChannel(spec.Bias)
	return l.derive(l.held(l.compute("layernorm", size, normal.Mul(weight.Expr()).Add(bias.Expr()))), in, func(delta *expr.Expr) {
		delta = l.compute("delta", size, delta).Expr()
		l.learnSum(bias, "bias gradient", size, delta)
		l.learnSum(weight, "weight gradient", size, delta.Mul(normal))
		in[0].passBack(func() *expr.Expr {
			d := delta.Mul(weight.Expr())
			return l.compute("layernorm gradient", size, d.Sub(mean(d)).Sub(normal.Mul(mean(d.Mul(normal)))).Div(deviation)).Expr()
		})
	})
}

// batchNorm is one multiply-add for each value, by factors that are worked out
// for each channel: once for prediction, and between two phases in training.
func (l *lowerer) batchNorm(in []*value) *value {
	x, size := in[0].expr(), in[0].size
	weight, bias := l.perChannel(spec.Weight), l.perChannel(spec.Bias)
	runningMean, runningVariance := l.perChannel(spec.RunningMean).Tensor, l.perChannel(spec.RunningVar).Tensor
	perChannel := func(what string, x *expr.Expr) *expr.Expr { return l.compute(what, vector(size[3]), x).Expr() }

	mean, variance := runningMean.Expr(), runningVariance.Expr()
	share := zero // of each value in the statistics
	if l.training() && !l.layer.Frozen {
		mean, variance, share = l.statistics(in[0], runningMean, runningVariance)
	}
	inverse := perChannel("1 / deviation", one.Div(variance.Plus(l.layer.Eps).Sqrt()))
	scale := perChannel("scale", weight.Expr().Mul(inverse))
	shift := perChannel("shift", bias.Expr().Sub(mean.Mul(scale)))

	return l.derive(l.held(l.compute("batchnorm", size, x.Mul(scale).Add(shift))), in, func(delta *expr.Expr) {
		if share == zero {
			in[0].passBack(func() *expr.Expr { return delta.Mul(scale) })
			return
		}
		delta = l.compute("delta", size, delta).Expr()
		plain, weighted := l.sum("sum", size, delta), l.sum("weighted sum", size, delta.Mul(x.Sub(mean)))
		both := l.together("gradients", vector(size[3]), plain, weighted.Mul(inverse))
		bias.learn(both[0])
		weight.learn(both[1])
		in[0].passBack(func() *expr.Expr {
			loss := scale.Mul(share).Times(-1)
			offset, slope := perChannel("offset", loss.Mul(both[0])), perChannel("slope", loss.Mul(both[1]).Mul(inverse))
			return l.compute("batchnorm gradient", size, delta.Mul(scale).Add(x.Sub(mean).Mul(slope).Add(offset))).Expr()
		})
	})
}

// fewPositions in each sample leave a batch's mean so uncertain that the
// running mean is a poor guess at it.
const fewPositions = 16

// statistics returns a batch's mean and variance, and moves the running ones
// towards them. Given one value for each channel, it returns those unchanged.
func (l *lowerer) statistics(v *value, runningMean, runningVariance *plan.Tensor) (mean, variance, share *expr.Expr) {
	x, channels, positions := v.expr(), vector(v.size[3]), v.size[1]*v.size[2]
	count := l.setting(engine.SettingSamples).Times(float64(positions))
	// Squares are summed about a guess at the mean, or float32 would lose a small
	// variance beside a large mean. A good guess costs one more pass.
	guess := runningMean.Expr()
	if positions < fewPositions || v.scalars != nil {
		guess = l.compute("mean", channels, l.sum("sum", v.size, x).Div(count)).Expr()
	}
	offset := l.sum("sum", v.size, x.Sub(guess)).Div(count)
	mean, variance = guess.Add(offset), l.sum("squares", v.size, x.Sub(guess).Square()).Div(count).Sub(offset.Square()).AtLeast(0)

	ifMany := func(many, single *expr.Expr) *expr.Expr { return expr.IfLess(one, count, many, single) }
	batch := l.together("statistics", channels, ifMany(mean, runningMean.Expr()), ifMany(variance, runningVariance.Expr()))
	for i, running := range []*plan.Tensor{runningMean, runningVariance} {
		observed := batch[i]
		if running == runningVariance {
			observed = observed.Mul(count.Div(count.Plus(-1)))
		}
		if l.Options.Mode == plan.Train {
			moved := observed.Sub(running.Expr()).Times(l.layer.Momentum).Add(running.Expr())
			l.store("running average", running, ifMany(moved, running.Expr()))
		}
	}
	return batch[0], batch[1], ifMany(one.Div(count), zero)
}

// together computes several tensors in one operation.
func (l *lowerer) together(what string, size plan.Size, values ...*expr.Expr) []*expr.Expr {
	op, results := &plan.Op{Space: size}, make([]*expr.Expr, len(values))
	for i, x := range values {
		t := l.tensor(what, size)
		op.Stores, results[i] = append(op.Stores, plan.Write{To: t, Value: x}), t.Expr()
	}
	l.emit(what, op)
	return results
}
