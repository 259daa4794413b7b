package lower

import (
	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
	"kiln/spec"
)

// quantised is a convolution of whole numbers, scaled afterwards. They are
// still floats here: a pass picks their format for the instruction set.
func (l *lowerer) quantised(c *convolution, x *value, out *plan.Tensor) *value {
	weightScale := l.perChannel(spec.WeightScale).Expr()
	step := scalar(l.parameter(spec.InputScale, &plan.Tensor{Size: vector(1)}, engine.Binding{}).Tensor, 0)
	inverse := scalar(l.compute("1 / input scale", vector(1), one.Div(step)), 0)
	low, high := l.layer.InputSteps()
	steps := func(x *expr.Expr, _ func(*plan.Tensor) *expr.Expr) *expr.Expr {
		if x = x.Mul(inverse).AtMost(float64(high)); low < 0 {
			return x.AtLeast(float64(low))
		}
		return x
	}
	in := l.tensor("steps", c.in.Size)
	if c.in.Layout == plan.NCHW {
		in.Layout = plan.NCHW
	}
	if !l.Calibrate {
		l.rearrange(in, c.in, "quantise", steps)
		l.correlate(string(l.layer.Kind), c.Window, in, c.weights.Tensor, out).Integers = &plan.Range{Low: low, High: high}
		return l.held(l.compute("dequantise", out.Size, out.Expr().Mul(weightScale).Mul(step)))
	}
	l.emit(engine.Calibration, &plan.Op{Space: x.size, Host: &plan.Host{}, Inputs: []*plan.Tensor{x.pixels()}})
	l.rearrange(in, c.in, "quantise", func(x *expr.Expr, _ func(*plan.Tensor) *expr.Expr) *expr.Expr {
		return step.IfPositive(steps(x, nil).Round().Mul(step), x)
	})
	l.correlate(string(l.layer.Kind), c.Window, in, c.weights.Tensor, out)
	return l.held(l.compute("dequantise", out.Size, out.Expr().Mul(weightScale)))
}
