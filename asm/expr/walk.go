package expr

import (
	"cmp"
	"slices"

	"kiln/asm/vec"
)

// Nodes lists every node under the roots once, operands before their users.
func Nodes(roots ...*Expr) []*Expr {
	list := nodeList{order: make([]*Expr, 0, shortList/2)}
	for _, root := range roots {
		list.visit(root)
	}
	return list.order
}

// shortList is how many nodes are quicker to search than to hash. Most expressions have fewer.
const shortList = 48

type nodeList struct {
	order []*Expr
	later map[*Expr]bool // those past the short list
}

func (l *nodeList) visit(x *Expr) {
	if l.later[x] || slices.Contains(l.order[:min(len(l.order), shortList)], x) {
		return
	}
	for _, arg := range x.Args {
		l.visit(arg)
	}
	l.order = append(l.order, x)
	if len(l.order) > shortList {
		if l.later == nil {
			l.later = map[*Expr]bool{}
		}
		l.later[x] = true
	}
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
	replacements := map[T]*Expr{}
	return rewriter(map[*Expr]*Expr{}, func(x *Expr) *Expr {
		leaf, ok := x.Leaf.(T)
		if !ok {
			return x
		}
		if replacements[leaf] == nil {
			replacements[leaf] = cmp.Or(replace(leaf), x)
		}
		return replacements[leaf]
	})
}

// Replace returns a function that copies an expression with one node replaced.
func Replace(old, with *Expr) func(*Expr) *Expr {
	return rewriter(map[*Expr]*Expr{old: with}, func(x *Expr) *Expr { return x })
}

// Merge returns a function that copies an expression, and makes one node of
// those that compute the same value, in all that pass through it.
func Merge() func(*Expr) *Expr {
	type key struct {
		op     vec.Op
		args   [4]*Expr
		value  float64
		imm    int
		leaf   any
		across bool
	}
	known := map[key]*Expr{}
	return rewriter(map[*Expr]*Expr{}, func(x *Expr) *Expr {
		k := key{op: x.Op, value: x.Value, imm: x.Imm, leaf: x.Leaf, across: x.Across}
		copy(k.args[:], x.Args)
		if known[k] == nil {
			known[k] = x
		}
		return known[k]
	})
}

// rewriter copies expressions from the leaves up, passing each node once through change.
func rewriter(done map[*Expr]*Expr, change func(*Expr) *Expr) (rewrite func(*Expr) *Expr) {
	return func(x *Expr) *Expr {
		switch {
		case done[x] != nil:
		case x.Args == nil:
			done[x] = change(x)
		default:
			done[x] = change(x.WithArgs(rewrite))
		}
		return done[x]
	}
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
