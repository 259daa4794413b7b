package graph

import (
	"math"

	"kiln/asm/expr"
	"kiln/spec"
)

// activation returns y for x, and a function that turns y's gradient into x's.
// That reads y rather than x where it can, so that x need not be stored.
// An activation that no gradient passes has no such function.
type activation func(x *expr.Expr, alpha, beta float64) (y *expr.Expr, back gradientRule)

type gradientRule func(y, delta *expr.Expr) *expr.Expr

// slope is the rule of an activation whose derivative is given.
func slope(derivative func(y *expr.Expr) *expr.Expr) gradientRule {
	return func(y, delta *expr.Expr) *expr.Expr { return delta.Mul(derivative(y)) }
}

var activations = map[string]activation{
	spec.ReLU:  func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) { return clip(x, 0, math.Inf(1)) },
	spec.ReLU6: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) { return clip(x, 0, 6) },
	spec.Clip:  clip,
	spec.LeakyReLU: func(x *expr.Expr, alpha, _ float64) (*expr.Expr, gradientRule) {
		return x.IfPositive(x, x.Times(alpha)), func(y, delta *expr.Expr) *expr.Expr {
			if alpha < 0 { // y has lost x's sign
				y = x
			}
			return y.IfPositive(delta, delta.Times(alpha))
		}
	},
	spec.Sigmoid: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.Sigmoid(), slope(func(y *expr.Expr) *expr.Expr { return y.Mul(one.Sub(y)) })
	},
	spec.Tanh: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.Tanh(), slope(func(y *expr.Expr) *expr.Expr { return one.Sub(y.Square()) })
	},
	spec.GELU: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.AtLeast(-expr.NormalTail).Mul(x.Normal()), slope(func(*expr.Expr) *expr.Expr { return x.GELUSlope() })
	},
	spec.GELUTanh: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		const cubic = 0.044715
		gain := 2 * math.Sqrt(2/math.Pi)
		return gated(x, x.Mul(x.Square().Times(gain*cubic).Plus(gain)), x.Square().Times(3*gain*cubic).Plus(gain))
	},
	spec.SiLU: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) { return gated(x, x, one) },
	spec.HardSwish: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.Mul(x.Times(1.0/6).Plus(0.5).Clamp(0, 1)), func(_, delta *expr.Expr) *expr.Expr {
			rising := expr.IfLess(x, expr.Const(3), delta.Mul(x.Times(1.0/3).Plus(0.5)), delta)
			return expr.IfLess(expr.Const(-3), x, rising, zero)
		}
	},
	spec.HardSigmoid: func(x *expr.Expr, alpha, beta float64) (*expr.Expr, gradientRule) {
		y, back := clip(x.Times(alpha).Plus(beta), 0, 1)
		return y, func(y, delta *expr.Expr) *expr.Expr { return back(y, delta.Times(alpha)) }
	},
	spec.Softmax: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		e := x.Sub(x.MaxAcross()).Exp()
		return e.Div(e.SumAcross()), func(y, delta *expr.Expr) *expr.Expr { return y.Mul(delta.Sub(delta.Mul(y).SumAcross())) }
	},
	spec.LogSoftmax: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		shifted := x.Sub(x.MaxAcross())
		return shifted.Sub(shifted.Exp().SumAcross().Log()), func(y, delta *expr.Expr) *expr.Expr {
			return delta.Sub(y.Exp().Mul(delta.SumAcross()))
		}
	},
	spec.Step: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.KeepNaN(expr.IfLess(x, zero, zero, one)), nil
	},
	spec.Round: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) { return round(x), nil },
	spec.Floor: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		nearest := round(x)
		return expr.IfLess(x, nearest, nearest.Plus(-1), nearest), nil
	},
	spec.Erf: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.Times(math.Sqrt2).Normal().Times(2).Plus(-1),
			slope(func(*expr.Expr) *expr.Expr { return x.Square().Times(-1).Exp().Times(2 / math.SqrtPi) })
	},
	spec.ELU:  func(x *expr.Expr, alpha, _ float64) (*expr.Expr, gradientRule) { return selu(x, alpha, 1) },
	spec.SELU: selu,
	spec.Softplus: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.AtLeast(0).Add(x.Abs().Times(-1).Exp().Log1p()), slope(func(*expr.Expr) *expr.Expr { return x.Sigmoid() })
	},
	spec.Softsign: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.Div(x.Abs().Plus(1)), slope(func(y *expr.Expr) *expr.Expr { return one.Sub(y.Abs()).Square() })
	},
	spec.Mish: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		e := x.AtMost(20).Exp()
		n := e.Mul(e.Plus(2))
		gate := n.Div(n.Plus(2)) // tanh(softplus(x))
		return x.Mul(gate), slope(func(*expr.Expr) *expr.Expr { return gate.Add(x.Mul(one.Sub(gate.Square())).Mul(e.Div(e.Plus(1)))) })
	},
	spec.Linear: func(x *expr.Expr, alpha, beta float64) (*expr.Expr, gradientRule) {
		return x.Times(alpha).Plus(beta), slope(func(*expr.Expr) *expr.Expr { return expr.Const(alpha) })
	},
	spec.Abs: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.Abs(), slope(func(*expr.Expr) *expr.Expr { return x.IfPositive(one, expr.IfLess(x, zero, expr.Const(-1), zero)) })
	},
	spec.Exp: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.Exp(), slope(func(y *expr.Expr) *expr.Expr { return y })
	},
	spec.Log: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		// The square root is NaN below zero, and its reciprocal infinite at zero.
		return x.IfPositive(x.Log(), expr.Const(-1).Div(x.Sqrt().Abs())), func(_, delta *expr.Expr) *expr.Expr { return delta.Div(x) }
	},
	spec.Sqrt: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return x.Sqrt(), func(y, delta *expr.Expr) *expr.Expr { return delta.Div(y.Times(2)) }
	},
	spec.Reciprocal: func(x *expr.Expr, _, _ float64) (*expr.Expr, gradientRule) {
		return one.Div(x), slope(func(y *expr.Expr) *expr.Expr { return y.Square().Times(-1) })
	},
}

func clip(x *expr.Expr, low, high float64) (*expr.Expr, gradientRule) {
	if !math.IsInf(low, 0) {
		x = x.AtLeast(low)
	}
	if !math.IsInf(high, 0) {
		x = x.AtMost(high)
	}
	return x, func(y, delta *expr.Expr) *expr.Expr {
		if !math.IsInf(high, 0) {
			delta = expr.IfLess(y, expr.Const(high), delta, zero)
		}
		return expr.IfLess(expr.Const(low), y, delta, zero)
	}
}

// gated is x times the sigmoid of a function of x, whose derivative is given.
func gated(x, inner, derivative *expr.Expr) (*expr.Expr, gradientRule) {
	gate := inner.Sigmoid()
	return x.Div(inner.OverSigmoid()), slope(func(*expr.Expr) *expr.Expr { return gate.Add(gate.Mul(one.Sub(gate)).Mul(x.Mul(derivative))) })
}

func selu(x *expr.Expr, alpha, beta float64) (*expr.Expr, gradientRule) {
	e := x.Exp()
	return x.IfPositive(x.Times(beta), e.Plus(-1).Times(alpha*beta)),
		slope(func(*expr.Expr) *expr.Expr { return x.IfPositive(expr.Const(beta), e.Times(alpha*beta)) })
}

// round adds a number so large that the sum has no bits left for a fraction.
func round(x *expr.Expr) *expr.Expr {
	const allWhole = 1 << 23
	size := x.Abs()
	nearest := size.Plus(allWhole).Plus(-allWhole)
	return expr.IfLess(size, expr.Const(allWhole), expr.IfLess(x, zero, nearest.Times(-1), nearest), x)
}

// activate applies the current layer's activation.
func (b *builder) activate(x *Value) *Value {
	a := b.Layer.Activation
	if a.Name == "" {
		return x
	}
	y := b.applyCostly(a.Name, func(x []*expr.Expr) (*expr.Expr, Pullback) {
		formula, back := activations[a.Name](x[0], a.Alpha, a.Beta)
		if back == nil {
			return formula, nil
		}
		return formula, func(y, delta *expr.Expr) []*expr.Expr { return list(back(y, delta)) }
	}, b.MoveAxis(x, a.Axis, 0))
	return b.MoveAxis(y, 0, a.Axis)
}
