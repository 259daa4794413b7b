package expr

import "kiln/asm/vec"

// Nodes lists every node under the roots once, operands before their users.
func Nodes(roots ...*Expr) []*Expr {
	var order []*Expr
	seen := map[*Expr]bool{}
	var visit func(*Expr)
	visit = func(x *Expr) {
		if seen[x] {
			return
		}
		seen[x] = true
		for _, arg := range x.Args {
			visit(arg)
		}
		order = append(order, x)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// Leaves lists the leaves under the roots that read a T.
func Leaves[T any](roots ...*Expr) []T {
	var leaves []T
	for _, x := range Nodes(roots...) {
		if leaf, ok := x.Leaf.(T); ok {
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// Substitute returns a function that copies an expression with other leaves.
// replace returns nil to keep a leaf. Nodes shared between expressions that
// pass through the same function stay shared.
func Substitute[T comparable](replace func(T) *Expr) func(*Expr) *Expr {
	copies, replacements := map[*Expr]*Expr{}, map[T]*Expr{}
	var rewrite func(*Expr) *Expr
	rewrite = func(x *Expr) *Expr {
		if leaf, ok := x.Leaf.(T); ok {
			if replacements[leaf] == nil {
				replacements[leaf] = replace(leaf)
			}
			if replacements[leaf] == nil {
				replacements[leaf] = x
			}
			return replacements[leaf]
		}
		if x.Op == vec.Load || x.Op == vec.Const {
			return x
		}
		if copies[x] == nil {
			copies[x] = x.WithArgs(rewrite)
		}
		return copies[x]
	}
	return rewrite
}

// WithArgs returns a copy of a node, with each of its operands rewritten.
func (x *Expr) WithArgs(rewrite func(*Expr) *Expr) *Expr {
	fresh := *x
	fresh.Args = nil
	for _, arg := range x.Args {
		fresh.Args = append(fresh.Args, rewrite(arg))
	}
	return &fresh
}
