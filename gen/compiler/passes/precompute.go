package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
)

// precompute stores a costly function of a tensor instead of the tensor, where
// the backward pass needs nothing else of it. That is the slope of an activation
// such as gelu, which shares most of its work with the activation itself.
func precompute(p *plan.Program) {
	writers, readersOf := map[*plan.Tensor]int{}, backwardReaders(p)
	for _, op := range p.Ops {
		for _, t := range op.Writes() {
			writers[t]++
		}
	}
	for _, op := range p.Ops {
		if op.Direction != plan.Forward || op.Host != nil {
			continue
		}
		for _, w := range op.Stores {
			readers := readersOf[w.To]
			if len(readers) == 1 && writers[w.To] == 1 && w.To.Sampled() && readers[0].Space == op.Space {
				precomputeWrite(op, w, readers[0])
			}
		}
	}
}

func precomputeWrite(maker *plan.Op, w plan.Write, reader *plan.Op) {
	const costlyNodes = 12
	var function *expr.Expr // the largest; operands are listed before their users
	for _, x := range expr.Nodes(reader.Values()...) {
		if functionOf(x, w.To) && len(expr.Nodes(x)) >= costlyNodes {
			function = x
		}
	}
	if function == nil {
		return
	}
	slope := &plan.Tensor{Name: w.To.Name + " slope", Size: w.To.Size}
	changed := reader.Clone()
	changed.Rewrite(expr.Replace(function, slope.Expr()))
	if !slices.Contains(changed.Reads(), w.To) {
		*reader = *changed
		maker.Stores = slices.Insert(slices.Clone(maker.Stores), 0, plan.Write{To: slope, Value: replace(w.To, w.Value)(function)})
	}
}

// functionOf reports whether x depends on t's value at its position, and on nothing else.
func functionOf(x *expr.Expr, t *plan.Tensor) bool {
	return !slices.ContainsFunc(expr.Nodes(x), func(n *expr.Expr) bool { return n.Across || n.Leaf != nil && n.Leaf != any(t) })
}
