package passes

import (
	"reflect"
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// mergeSiblings makes one convolution of several that slide the same window over one image, if
// all their filters fit in a vector, as those of a detector's heads do. Each then copies its own channels.
func mergeSiblings(p *plan.Program) {
	if p.Mode != plan.Predict {
		return
	}
	var ops []*plan.Op
	readers := readersOf(p)
	for _, op := range p.Ops {
		if family := siblingsOf(p, op, readers); len(family) > 1 {
			ops = append(ops, merged(family)...)
		}
		ops = append(ops, op)
	}
	p.Ops = ops
}

// siblingsOf returns an operation, and the later ones that can share its vector.
func siblingsOf(p *plan.Program, first *plan.Op, readers map[*plan.Tensor][]*plan.Op) (family []*plan.Op) {
	const fewestTerms = 32 // in a sum, to pay for the copies
	window, ok := plainWindow(first)
	if !ok || plan.Count(first.Inputs[1].Size) < fewestTerms*first.Space[3] {
		return nil
	}
	later, filters := readers[first.Inputs[0].Root()], 0
	for _, op := range later[slices.Index(later, first):] {
		own, ok := plainWindow(op)
		if ok && op.Inputs[0] == first.Inputs[0] && reflect.DeepEqual(own, window) && filters+op.Space[3] <= p.ISA.Lanes {
			family, filters = append(family, op), filters+op.Space[3]
		} else if op == first {
			return nil
		}
	}
	return family
}

// plainWindow returns the window, without its filters, of a float32 convolution of one group by stored weights.
func plainWindow(op *plan.Op) (w kernel.Window, ok bool) {
	conv, ok := op.Core.(kernel.Conv)
	conv.Filters = 0
	return conv.Window, ok && conv.OneMatrix() && op.Integers == nil && op.Inputs[1].Kept
}

// merged returns the operations that compute a whole family, and turns its members into copies.
func merged(family []*plan.Op) (ops []*plan.Op) {
	all, conv := family[0].Clone(), family[0].Core.(kernel.Conv)
	weights, results := &plan.Tensor{Name: all.Inputs[1].Name + ", with siblings", Size: all.Inputs[1].Size}, &plan.Tensor{Name: all.Layer() + " with siblings", Size: all.Space}
	conv.Filters, all.Operations = 0, 0
	for _, op := range family {
		part := func(of *plan.Tensor, size plan.Size) *plan.Tensor {
			return of.Aliased(size, plan.Packed, [4]int{3: conv.Filters}, plan.Unit)
		}
		own, result := op.Inputs[1], part(results, op.Space).Expr()
		place := plan.Write{To: part(weights, own.Size), Value: own.Expr()}
		ops = append(ops, &plan.Op{Layers: op.Layers[:1], What: []string{"merge weights"}, Space: own.Size, Stores: []plan.Write{place}})
		conv.Filters, all.Operations = conv.Filters+op.Space[3], all.Operations+op.Operations
		op.Rewrite(expr.Substitute(func(kernel.ResultLeaf) *expr.Expr { return result }))
		op.Core, op.Inputs, op.Operations, op.What = nil, nil, 0, []string{"copy"}
	}
	weights.Size[3], results.Size[3] = conv.Filters, conv.Filters
	all.Core, all.Space, all.Inputs[1], all.Stores = conv, results.Size, weights, []plan.Write{{To: results, Value: kernel.Result}}
	return append(ops, all)
}
