// Package expr holds the small expressions that kernels apply to each value:
// activations, their derivatives, normalisation and optimiser updates.
package expr

import "kiln/asm/vec"

// Expr is a node of an expression. A node used twice is computed once.
type Expr struct {
	Op    vec.Op // vec.Load for a leaf, vec.Const for a constant
	Args  []*Expr
	Value float64 // of a constant
	Imm   int     // of an operation that takes one
	Leaf  any     // what a leaf reads; its meaning is the caller's
	// Across makes Op, which is Add or Max, combine its one argument over all
	// the channels of a position.
	Across bool
}

// Leaf reads something that the caller names.
func Leaf(source any) *Expr { return &Expr{Op: vec.Load, Leaf: source} }

// Const is a number.
func Const(value float64) *Expr { return &Expr{Op: vec.Const, Value: value} }

func node(op vec.Op, args ...*Expr) *Expr { return &Expr{Op: op, Args: args} }

// Is reports whether x is the given constant.
func (x *Expr) Is(value float64) bool { return x.Op == vec.Const && x.Value == value }

// Add returns x + y, as one fused operation if either is a product.
func (x *Expr) Add(y *Expr) *Expr {
	switch {
	case x.Is(0):
		return y
	case y.Is(0):
		return x
	case x.Op == vec.Mul:
		return node(vec.MulAdd, x.Args[0], x.Args[1], y)
	case y.Op == vec.Mul:
		return node(vec.MulAdd, y.Args[0], y.Args[1], x)
	}
	return node(vec.Add, x, y)
}

// Sub returns x - y.
func (x *Expr) Sub(y *Expr) *Expr {
	if y.Is(0) {
		return x
	}
	return node(vec.Sub, x, y)
}

// Mul returns x * y. A constant zero makes the product zero, whatever the other is.
func (x *Expr) Mul(y *Expr) *Expr {
	switch {
	case x.Is(1) || y.Is(0):
		return y
	case y.Is(1) || x.Is(0):
		return x
	}
	return node(vec.Mul, x, y)
}

// Div returns x / y.
func (x *Expr) Div(y *Expr) *Expr { return node(vec.Div, x, y) }

// Plus returns x + n.
func (x *Expr) Plus(n float64) *Expr { return x.Add(Const(n)) }

// Times returns x * n.
func (x *Expr) Times(n float64) *Expr { return x.Mul(Const(n)) }

// Square returns x * x.
func (x *Expr) Square() *Expr { return x.Mul(x) }

// Sqrt returns the square root of x.
func (x *Expr) Sqrt() *Expr { return node(vec.Sqrt, x) }

// AtLeast returns the larger of x and n, or NaN if x is.
func (x *Expr) AtLeast(n float64) *Expr { return node(vec.Max, Const(n), x) }

// AtMost returns the smaller of x and n, or NaN if x is.
func (x *Expr) AtMost(n float64) *Expr { return node(vec.Min, Const(n), x) }

// SeldomOver is AtMost for an x that seldom passes n.
func (x *Expr) SeldomOver(n float64) *Expr { return x.AtMost(n).seldom() }

// SeldomUnder is AtLeast for an x that seldom passes n.
func (x *Expr) SeldomUnder(n float64) *Expr { return x.AtLeast(n).seldom() }

func (x *Expr) seldom() *Expr {
	x.Imm = vec.Seldom
	return x
}

// Clamp holds x between two bounds.
func (x *Expr) Clamp(low, high float64) *Expr { return x.AtLeast(low).AtMost(high) }

// IfLess returns then where a < b, and otherwise elsewhere.
func IfLess(a, b, then, otherwise *Expr) *Expr { return node(vec.IfLess, a, b, then, otherwise) }

// IfEqual returns then where a == b, and otherwise elsewhere.
func IfEqual(a, b, then, otherwise *Expr) *Expr { return node(vec.IfEqual, a, b, then, otherwise) }

// IfPositive returns then where x > 0, and otherwise elsewhere.
func (x *Expr) IfPositive(then, otherwise *Expr) *Expr { return IfLess(Const(0), x, then, otherwise) }

// KeepNaN returns y, or NaN where x is.
func (x *Expr) KeepNaN(y *Expr) *Expr { return IfEqual(x, x, y, x) }

// SumAcross returns the sum of x over the channels.
func (x *Expr) SumAcross() *Expr { return &Expr{Op: vec.Add, Args: []*Expr{x}, Across: true} }

// MaxAcross returns the maximum of x over the channels.
func (x *Expr) MaxAcross() *Expr { return &Expr{Op: vec.Max, Args: []*Expr{x}, Across: true} }

// PeakAcross returns the largest magnitude of x over the channels. It may miss a NaN.
func (x *Expr) PeakAcross() *Expr {
	return x.Apply(vec.ShiftLeft, 1).Apply(vec.ShiftRight, 1).MaxAcross().seldom()
}

// Apply returns an operation on x alone. A shift by nothing is left out.
func (x *Expr) Apply(op vec.Op, imm int) *Expr {
	if imm == 0 && (op == vec.ShiftLeft || op == vec.ShiftRight) {
		return x
	}
	return &Expr{Op: op, Args: []*Expr{x}, Imm: imm}
}

// Combine returns an operation on x and y.
func (x *Expr) Combine(op vec.Op, y *Expr) *Expr { return node(op, x, y) }
