package lower

import (
	"kiln/asm/expr"
	"kiln/gen/compiler/ir"
	"kiln/runtime/engine"
	"kiln/spec"
)

// quantised is a convolution of whole numbers, scaled afterwards. They are
// still floats here: a pass picks their format for the instruction set.
func (l *lowerer) quantised(c *convolution, x *value, out *ir.Tensor) *value {
	weightScale := l.perChannel(spec.WeightScale).Expr()
	step := scalar(l.parameter(spec.InputScale, &ir.Tensor{Size: vector(1)}, engine.Binding{}).Tensor, 0)
	inverse := scalar(l.compute("1 / input scale", vector(1), one.Div(step)), 0)
	low, high := l.layer.InputSteps()
	steps := func(x *expr.Expr, _ func(*ir.Tensor) *expr.Expr) *expr.Expr {
		if x = x.Mul(inverse).AtMost(float64(high)); low < 0 {
			return x.AtLeast(float64(low))
		}
		return x
	}
	in := l.tensor("steps", c.in.Size)
	if c.in.Layout == ir.Planes {
		in.Layout = ir.Planes
	}
	if !l.Calibrate {
		l.rearrange(in, c.in, "quantise", steps)
		l.correlate(string(l.layer.Kind), c.Window, in, c.weights.Tensor, out).Integers = &ir.Range{Low: low, High: high}
		return l.held(l.compute("dequantise", out.Size, out.Expr().Mul(weightScale).Mul(step)))
	}
	l.emit(engine.Calibration, &ir.Op{Space: x.size, Host: &ir.Host{}, Inputs: []*ir.Tensor{x.pixels()}})
	l.rearrange(in, c.in, "quantise", func(x *expr.Expr, _ func(*ir.Tensor) *expr.Expr) *expr.Expr {
		return step.IfPositive(steps(x, nil).Round().Mul(step), x)
	})
	l.correlate(string(l.layer.Kind), c.Window, in, c.weights.Tensor, out)
	return l.held(l.compute("dequantise", out.Size, out.Expr().Mul(weightScale)))
}
