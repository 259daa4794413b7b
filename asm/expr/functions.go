package expr

import (
	"math"
	"slices"

	"kiln/asm/vec"
)

// The coefficients below are minimax fits for relative error, lowest power first.

func (x *Expr) polynomial(coefficients ...float64) *Expr {
	sum := Const(0)
	for _, c := range slices.Backward(coefficients) {
		sum = sum.Mul(x).Plus(c)
	}
	return sum
}

// rounder, added to a small number, leaves the nearest whole number plus the
// exponent's bias in the low bits of the sum.
const rounder = 3<<22 + 127

const mantissaBits, maxExponent = 23, 127

// Round returns the nearest whole number to a small x.
func (x *Expr) Round() *Expr { return x.Apply(vec.ToInt, 0).Apply(vec.ToFloat, 0) }

// Exp returns e to the x: 0 below -88.
func (x *Expr) Exp() *Expr {
	const ln2High = 355.0 / 512 // few bits, so that its multiples are exact
	x = x.Clamp(-88, 89)
	rounded := x.Times(math.Log2E).Plus(rounder)
	n := rounded.Plus(-rounder)
	held := rounded.AtMost(rounder + maxExponent) // e to the x can be finite where 2 to the n is not
	return scaledExp(n.Times(ln2High-math.Ln2).Add(n.Times(-ln2High).Add(x)), 1, held).Mul(rounded.Sub(held).Plus(1))
}

// Exp2 returns 2 to an x that is not positive. It is quicker than Exp.
func (x *Expr) Exp2() *Expr { return x.AtLeast(-maxExponent).powerOf2() }

// powerOf2 returns 2 to an x from -127 to 128, for which it gives 0 and infinity.
func (x *Expr) powerOf2() *Expr {
	rounded := x.Plus(rounder)
	return scaledExp(x.Sub(rounded.Plus(-rounder)), math.Ln2, rounded)
}

// scaledExp returns e to the unit*rest, which is at most ln 2 / 2 in size,
// times 2 to the whole number in rounded.
func scaledExp(rest *Expr, unit float64, rounded *Expr) *Expr {
	coefficients := []float64{1, 0.999999707, 0.499991483, 0.166676376, 0.0418980991, 0.00829028369}
	power := 1.0
	for i := range coefficients {
		coefficients[i] *= power
		power *= unit
	}
	return rest.polynomial(coefficients...).Mul(rounded.Apply(vec.ShiftLeft, mantissaBits))
}

// Log returns the natural logarithm of a positive x.
func (x *Expr) Log() *Expr {
	const large = 1 << 64 // from here up x is scaled down first, so that 2 to the -n is a normal number
	ifLarge := func(then, otherwise *Expr) *Expr { return IfLess(x, Const(large), otherwise, then) }
	scaled := ifLarge(x.Times(1.0/large), x)
	n := scaled.Times(math.Sqrt2).Apply(vec.ShiftRight, mantissaBits).Apply(vec.ToFloat, 0).Plus(-maxExponent)
	mantissa := scaled.Mul(Const(rounder).Sub(n).Apply(vec.ShiftLeft, mantissaBits))
	finite := mantissa.Plus(-1).Log1p().Add(ifLarge(n.Plus(64), n).Times(math.Ln2))
	return IfLess(Const(math.MaxFloat32), x, x, finite)
}

// Log1p returns the natural logarithm of 1 + x, for x from -0.5 to 1.
func (x *Expr) Log1p() *Expr {
	s := x.Div(x.Plus(2))
	return s.Mul(s.Square().polynomial(2, 2.0/3, 2.0/5, 2.0/7, 2.0/9, 2.0/11, 2.0/13))
}

// OverSigmoid returns 1 + e to the -x. It is quicker than Exp, and less exact
// only where the sigmoid is all but 0 or 1.
func (x *Expr) OverSigmoid() *Expr {
	return x.Times(-math.Log2E).Clamp(-127, 128).powerOf2().Plus(1)
}

// Sigmoid returns 1 / (1 + e to the -x).
func (x *Expr) Sigmoid() *Expr { return Const(1).Div(x.OverSigmoid()) }

// oddRatio returns x times a ratio of polynomials in its square. Past a tail on either side, it stops changing.
func (x *Expr) oddRatio(tail float64, above, below []float64) *Expr {
	x = x.Clamp(-tail, tail)
	square := x.Square()
	return square.polynomial(above...).Div(square.polynomial(below...)).Mul(x)
}

// Tanh returns the hyperbolic tangent.
func (x *Expr) Tanh() *Expr {
	x = x.Clamp(-9, 9)
	square := x.Square()
	above := square.polynomial(1, 0.13381027, 0.00349558968, 2.06091062e-05, 1.33546913e-08)
	below := square.polynomial(1, 0.467143426, 0.0258769882, 0.000328563728, 7.77657121e-07)
	return x.Mul(above).Div(below)
}

// NormalTail is where Normal stops changing.
const NormalTail = 5.5

// Normal returns the standard normal distribution function.
func (x *Expr) Normal() *Expr {
	return x.oddRatio(NormalTail,
		[]float64{0.398942274, 0.0334588455, 0.00465147905, 0.000164573242, 6.30158366e-06, 2.29311709e-08},
		[]float64{1, 0.25053529, 0.0284161027, 0.00186064314, 7.21668535e-05, 1.19902825e-06}).Plus(0.5)
}

// GELUSlope returns the derivative of x times Normal, to within 3e-7.
func (x *Expr) GELUSlope() *Expr {
	return x.oddRatio(5.9,
		[]float64{0.797885358, -0.0309958737, 0.0142303072, 1.92201933e-05, 3.5955949e-05, 1.92929363e-07},
		[]float64{1, 0.294494033, 0.0409802049, 0.00352303428, 0.000192036328, 8.95242192e-06}).Plus(0.5)
}

// Abs returns the size of x. The sum is for -0, which x86's maximum would keep.
func (x *Expr) Abs() *Expr { return node(vec.Add, node(vec.Max, x.Times(-1), x), Const(0)) }
