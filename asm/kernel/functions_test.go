//go:build linux || darwin

package kernel_test

import (
	"math"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

var limits = []float64{math.Inf(-1), -math.MaxFloat32, -90, 0, 90, math.MaxFloat32, math.Inf(1), math.NaN()}

// functions gives the error that each of asm/expr's functions may have, from low to high and at some points besides.
var functions = []struct {
	generated          func(*expr.Expr) *expr.Expr
	exact              func(float64) float64
	low, high          float64
	besides            []float64
	relative, absolute float64
}{
	{(*expr.Expr).Exp, math.Exp, -87, 88, limits, 4e-7, 1e-38},
	{(*expr.Expr).Exp, math.Exp, 88, 88.72, []float64{88.73}, 4e-7, 0},
	{(*expr.Expr).Log, math.Log, 1e-37, 3.4e38, []float64{1, 1.3e38, 2.3e38, math.MaxFloat32, math.Inf(1)}, 4e-7, 0},
	{(*expr.Expr).Log, math.Log, 0.5, 2, []float64{math.NaN()}, 4e-7, 0},
	{(*expr.Expr).Log1p, math.Log1p, -0.5, 1, []float64{0, 1e-20, math.NaN()}, 4e-7, 0},
	{(*expr.Expr).Sigmoid, sigmoid, -4, 20, limits, 5e-7, 1e-37},
	{(*expr.Expr).Sigmoid, sigmoid, -87, -4, nil, 5e-6, 0}, // OverSigmoid trades digits of the tail for speed
	{(*expr.Expr).Tanh, math.Tanh, -10, 10, limits, 5e-7, 0},
	{(*expr.Expr).Tanh, math.Tanh, 1e-30, 1, nil, 5e-7, 0},
	{(*expr.Expr).Normal, func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }, -7, 7, limits, 0, 3e-7},
	{(*expr.Expr).Round, math.RoundToEven, -300, 300, []float64{-2.5, -1.5, -0.5, 0.5, 1.5, 2.5}, 0, 0},
	{leaky, func(x float64) float64 { return max(x, x/4) }, -1, 1, limits, 0, 0},
	{(*expr.Expr).Sqrt, math.Sqrt, 1e-37, 1e38, limits, 1e-7, 0},
	{(*expr.Expr).Abs, math.Abs, -1, 1, limits, 0, 0},
}

// leaky stands for the functions that compare and choose.
func leaky(x *expr.Expr) *expr.Expr {
	return x.KeepNaN(x.Mul(x.IfPositive(expr.Const(1), expr.Const(0.25))))
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func accuracy(p *problem) {
	f, size := functions[p.number], plan.Size{0, 1, 1, 50_001}
	in, out := p.array("in", size, plan.Packed), p.array("out", size, plan.Packed)
	out.allowed = func(want float64) float64 { return f.absolute + f.relative*math.Abs(want) }
	p.counts = []int{1}
	p.run(kernel.Map{Size: size, Epilogue: stores(out.takes(f.generated(in.leaf())))})
	p.solve = func() {
		p.each(size, func(at position) {
			switch along := p.values.Float64(); {
			case at[3] < len(f.besides):
				in.put(at, f.besides[at[3]])
			case f.low > 0:
				in.put(at, f.low*math.Pow(f.high/f.low, along))
			default:
				in.put(at, f.low+(f.high-f.low)*along)
			}
			want := f.exact(in.get(at))
			if want > math.MaxFloat32 {
				want = math.Inf(1)
			}
			out.set(at, want)
		})
	}
}
