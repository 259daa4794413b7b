package graph

import (
	"slices"

	"kiln/asm/expr"
	"kiln/spec"
)

var zero, one = expr.Const(0), expr.Const(1)

// Compute returns a value that holds a formula. No gradient passes it.
func (g *Graph) Compute(what string, t Type, x *expr.Expr) *Value {
	if v, ok := x.Leaf.(*Value); ok && v.Batched == t.Batched && slices.Equal(v.Shape, t.Shape) && !v.isSum() {
		return v
	}
	return g.ComputeAll(what, t, x)[0]
}

func (v *Value) isSum() bool {
	_, is := v.Def.Op.(SumChannels)
	return is
}

// ComputeAll computes several formulas in one node.
func (g *Graph) ComputeAll(what string, t Type, formulas ...*expr.Expr) []*Value {
	return g.AddNode(what, Map{Formulas: formulas}, slices.Repeat([]Type{t}, len(formulas)), expr.Leaves[*Value](formulas...)).Out
}

// function is a formula of some arguments, with its derivative.
type function func(x []*expr.Expr) (*expr.Expr, Pullback)

func (f function) of(args []*Value) Apply {
	leaves := make([]*expr.Expr, len(args))
	for i, arg := range args {
		leaves[i] = arg.Expr()
	}
	y, pullback := f(leaves)
	return Apply{Map: Map{Formulas: []*expr.Expr{y}}, Pullback: pullback}
}

func (g *Graph) apply(what string, result Type, f function, args ...*Value) *Value {
	return g.Add(what, f.of(args), result, args...)
}

func (g *Graph) applyCostly(what string, f function, args ...*Value) *Value {
	op := f.of(args)
	op.Costly = true
	return g.Add(what, op, Batch(args[0].Shape), args...)
}

func list(gradients ...*expr.Expr) []*expr.Expr { return gradients }

func sum(x []*expr.Expr) (*expr.Expr, Pullback) {
	total := zero
	for _, term := range x {
		total = total.Add(term)
	}
	return total, func(_, delta *expr.Expr) []*expr.Expr { return slices.Repeat(list(delta), len(x)) }
}

func difference(x []*expr.Expr) (*expr.Expr, Pullback) {
	return x[0].Sub(x[1]), func(_, delta *expr.Expr) []*expr.Expr { return list(delta, delta.Times(-1)) }
}

func negation(x []*expr.Expr) (*expr.Expr, Pullback) {
	return x[0].Times(-1), func(_, delta *expr.Expr) []*expr.Expr { return list(delta.Times(-1)) }
}

func product(x []*expr.Expr) (*expr.Expr, Pullback) {
	return x[0].Mul(x[1]), func(_, delta *expr.Expr) []*expr.Expr { return list(delta.Mul(x[1]), delta.Mul(x[0])) }
}

func quotient(x []*expr.Expr) (*expr.Expr, Pullback) {
	return x[0].Div(x[1]), func(y, delta *expr.Expr) []*expr.Expr {
		scaled := delta.Div(x[1])
		return list(scaled, scaled.Mul(y).Times(-1))
	}
}

func larger(x []*expr.Expr) (*expr.Expr, Pullback)  { return secondIfLess(x, x[0], x[1]) }
func smaller(x []*expr.Expr) (*expr.Expr, Pullback) { return secondIfLess(x, x[1], x[0]) }

// secondIfLess gives the second argument where a < b or it is NaN, and otherwise the first.
func secondIfLess(x []*expr.Expr, a, b *expr.Expr) (*expr.Expr, Pullback) {
	return x[1].KeepNaN(expr.IfLess(a, b, x[1], x[0])), func(_, delta *expr.Expr) []*expr.Expr {
		return list(expr.IfLess(a, b, zero, delta), expr.IfLess(a, b, delta, zero))
	}
}

func where(x []*expr.Expr) (*expr.Expr, Pullback) {
	choose := func(then, otherwise *expr.Expr) *expr.Expr { return expr.IfEqual(x[0], zero, otherwise, then) }
	return choose(x[1], x[2]), func(_, delta *expr.Expr) []*expr.Expr { return list(nil, choose(delta, zero), choose(zero, delta)) }
}

func prelu(args []*expr.Expr) (*expr.Expr, Pullback) {
	x, slope := args[0], args[1]
	return x.IfPositive(x, x.Mul(slope)), func(_, delta *expr.Expr) []*expr.Expr {
		return list(x.IfPositive(delta, delta.Mul(slope)), delta.Mul(x.AtMost(0)))
	}
}

func comparison(is spec.Comparison, a, b *expr.Expr) *expr.Expr {
	equal := expr.IfEqual(a, b, one, zero)
	return map[spec.Comparison]*expr.Expr{
		spec.Equal:          equal,
		spec.NotEqual:       expr.IfEqual(a, b, zero, one),
		spec.Less:           expr.IfLess(a, b, one, zero),
		spec.LessOrEqual:    expr.IfLess(a, b, one, equal),
		spec.Greater:        expr.IfLess(b, a, one, zero),
		spec.GreaterOrEqual: expr.IfLess(b, a, one, equal),
	}[is]
}
