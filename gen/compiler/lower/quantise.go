package lower

import (
	"kiln/asm/expr"
	"kiln/gen/compiler/graph"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// quantised is a convolution of whole numbers, scaled afterwards. They are
// still floats here: a pass picks their format for the instruction set.
func (l *lowerer) quantised(what string, op graph.QuantisedConv, args []*value) []*value {
	if op.EachPosition {
		return []*value{l.quantisedByPosition(what, op, args)}
	}
	c, x, low, high := l.convolutions[op.Convolution], args[0], op.Low, op.High
	image, out := l.image(c, x), l.tensor(what, l.sizeOf(op.Out))
	weightScale, step := l.nhwc(args[2]).Expr(), scalar(l.nhwc(args[3]), 0)
	inverses := l.compute("1 / input scale", vector(1), expr.Const(1).Div(step))
	inverse := scalar(inverses, 0)
	steps := func(x *expr.Expr, _ func(*plan.Tensor) *expr.Expr) *expr.Expr {
		if x = x.Mul(inverse).SeldomOver(float64(high)); low < 0 {
			return x.SeldomUnder(float64(low))
		}
		return x
	}
	in := l.tensor("steps", image.Size)
	if image.Layout == plan.NCHW {
		in.Layout = plan.NCHW
	}
	if !l.Calibrate {
		l.nhwc(args[2]).Positive, l.nhwc(args[3]).Positive, inverses.Positive = true, true, true
		l.rearrange(in, image, "quantise", steps)
		l.correlate(what, c.Window, in, c.weights.Tensor, out).Integers = &plan.Range{Low: low, High: high}
		result := l.held(op.Out, l.compute("dequantise", out.Size, out.Expr().Mul(weightScale).Mul(step)))
		return l.withShortcut(result, args, func(scale *expr.Expr) *expr.Expr { return in.Expr().Round().Mul(scale) })
	}
	l.showForCalibration(l.nhwc(x))
	l.rearrange(in, image, "quantise", func(x *expr.Expr, _ func(*plan.Tensor) *expr.Expr) *expr.Expr {
		return step.IfPositive(steps(x, nil).Round().Mul(step), x)
	})
	l.correlate(what, c.Window, in, c.weights.Tensor, out)
	result := l.held(op.Out, l.compute("dequantise", out.Size, out.Expr().Mul(weightScale)))
	return l.withShortcut(result, args, func(scale *expr.Expr) *expr.Expr {
		return scale.IfPositive(in.Expr().Mul(inverse).Mul(scale), image.Expr())
	})
}

// withShortcut adds the rounded image to a convolution's result, if that has a scale for it.
func (l *lowerer) withShortcut(result *value, args []*value, rounded func(scale *expr.Expr) *expr.Expr) []*value {
	const shortcutScale = 4
	if len(args) <= shortcutScale {
		return []*value{result}
	}
	shortcut, formula := l.newValue(args[0].shape), rounded(scalar(l.nhwc(args[shortcutScale]), 0))
	shortcut.formula = func() *expr.Expr { return formula }
	return []*value{result, shortcut}
}

func (l *lowerer) showForCalibration(t *plan.Tensor) {
	l.emit(engine.Calibration, &plan.Op{Space: t.Size, Host: &plan.Host{}, Inputs: []*plan.Tensor{t}})
}

// quantisedByPosition finds each position's step as it rounds it. In calibration, scales of zero turn the rounding off.
func (l *lowerer) quantisedByPosition(what string, op graph.QuantisedConv, args []*value) *value {
	const leastPeak = 0x1p-100 // of a position of zeros
	c, image, weightScale, scales := l.convolutions[op.Convolution], l.nhwc(args[0]), l.nhwc(args[2]).Expr(), l.nhwc(args[3])
	even := image.Expr().Mul(l.compute("1 / input scale", scales.Size, expr.Const(1).Div(scales.Expr())).Expr())
	peak := even.PeakAcross().AtLeast(leastPeak)
	steps, step := even.Mul(expr.Const(float64(op.High)).Div(peak)), peak.Times(1/float64(op.High))
	in, out := l.tensor("steps", image.Size), l.tensor(what, l.sizeOf(op.Out))
	if l.Calibrate {
		l.showForCalibration(image)
		l.store("quantise", in, scales.Expr().IfPositive(steps.Round().Mul(step), image.Expr()))
		l.correlate(what, c.Window, in, c.weights.Tensor, out)
		return l.held(op.Out, l.compute("dequantise", out.Size, out.Expr().Mul(weightScale)))
	}
	kept := l.tensor("step", l.sizeOf(op.In.With(0, 1)))
	l.emit("quantise", &plan.Op{Space: in.Size, Stores: []plan.Write{{To: in, Value: steps}, {To: kept, Value: step}}})
	l.correlate(what, c.Window, in, c.weights.Tensor, out).Integers = &plan.Range{Low: op.Low, High: op.High}
	return l.held(op.Out, l.compute("dequantise", out.Size, out.Expr().Mul(kept.Expr()).Mul(weightScale)))
}
