package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

// fold turns a chain of scalings and shifts by per-channel constants, such as
// a bias and then a batchnorm, into one multiply-add whose factors are worked
// out when the weights are loaded.
func fold(p *plan.Program) {
	if p.Mode != plan.Predict {
		return
	}
	for _, op := range p.Ops {
		f := folder{program: p, op: op, done: map[*expr.Expr]*expr.Expr{}}
		op.Rewrite(f.rewrite)
	}
}

type folder struct {
	program *plan.Program
	op      *plan.Op
	done    map[*expr.Expr]*expr.Expr
}

// perChannel reports whether x is the same at every position of every sample.
func perChannel(x *expr.Expr) bool {
	return !slices.ContainsFunc(expr.Nodes(x), func(n *expr.Expr) bool {
		t, isTensor := n.Leaf.(*plan.Tensor)
		return n.Across || n.Op == vec.Load && (!isTensor || t.Sampled() || t.Size[1]*t.Size[2] > 1)
	})
}

// affineChain finds x as base*scale + shift, and how many operations that spans.
func affineChain(x *expr.Expr) (base, scale, shift *expr.Expr, length int) {
	scale, shift = expr.Const(1), expr.Const(0)
	for !x.Across && (x.Op == vec.Add || x.Op == vec.Mul || x.Op == vec.MulAdd) && !perChannel(x.Args[0]) &&
		!slices.ContainsFunc(x.Args[1:], func(arg *expr.Expr) bool { return !perChannel(arg) }) {
		if x.Op != vec.Mul {
			shift = shift.Add(scale.Mul(x.Args[len(x.Args)-1]))
		}
		if x.Op != vec.Add {
			scale = scale.Mul(x.Args[1])
		}
		x, length = x.Args[0], length+1
	}
	return x, scale, shift, length
}

func (f folder) rewrite(x *expr.Expr) *expr.Expr {
	if x.Args == nil {
		return x
	}
	if f.done[x] != nil {
		return f.done[x]
	}
	// A chain of plain numbers stays: it may be there for the rounding between its steps.
	if base, scale, shift, length := affineChain(x); length > 1 && expr.Leaves[*plan.Tensor](scale, shift) != nil {
		f.done[x] = f.rewrite(base).Mul(f.precompute(scale)).Add(f.precompute(shift))
	} else {
		f.done[x] = f.absorbScale(x.WithArgs(f.rewrite))
	}
	return f.done[x]
}

// absorbScale moves a last positive factor, such as quantisation's, back through clamps and sums into the factors before them.
func (f folder) absorbScale(x *expr.Expr) *expr.Expr {
	if x.Op != vec.Mul || !positive(x.Args[1]) || !f.absorbs(x.Args[0]) {
		return x
	}
	return f.scaled(x.Args[0], x.Args[1])
}

func (f folder) absorbs(x *expr.Expr) bool {
	switch {
	case fixed(x):
		return true
	case x.Across:
	case x.Op == vec.Add || x.Op == vec.Max || x.Op == vec.Min:
		return f.absorbs(x.Args[0]) && f.absorbs(x.Args[1])
	case x.Op == vec.Mul || x.Op == vec.MulAdd:
		return fixed(x.Args[1]) && (x.Op == vec.Mul || f.absorbs(x.Args[2]))
	}
	return false
}

func (f folder) scaled(x, factor *expr.Expr) *expr.Expr {
	if fixed(x) {
		return f.precompute(x.Mul(factor))
	}
	y := x.WithArgs(func(arg *expr.Expr) *expr.Expr { return arg })
	if x.Op == vec.Max && x.Args[0].Is(0) {
		y.Imm = vec.Rectify // only quantisation has such a factor, and it keeps no NaN
	}
	for i, arg := range x.Args {
		if i > 0 || x.Op != vec.Mul && x.Op != vec.MulAdd {
			y.Args[i] = f.scaled(arg, factor)
		}
	}
	return y
}

func (f folder) precompute(x *expr.Expr) *expr.Expr {
	if x.Args == nil {
		return x
	}
	t := &plan.Tensor{Name: f.op.Layer() + " folded", Size: plan.Size{1, 1, 1, f.op.Space[3]}}
	f.program.Setup = append(f.program.Setup, &plan.Op{Layers: f.op.Layers, What: []string{"fold"}, Space: t.Size, Stores: []plan.Write{{To: t, Value: x}}})
	return t.Expr()
}
