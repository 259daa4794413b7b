package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// slab takes some channels at a time through a convolution and a depthwise one after it, so that an
// inverted residual's expanded image stays in cache. It serves where bands would read too many weights again.
func slab(p *plan.Program) {
	if p.Mode != plan.Predict || !p.ISA.Assembly {
		return
	}
	var ops []*plan.Op
	readers := readersOf(p)
	for rest := p.Ops; len(rest) > 0; {
		if len(rest) > 1 && expands(p, rest[0], rest[1]) && len(readers[rest[1].Inputs[0]]) == 1 {
			ops, rest = append(ops, inSlabs(p, rest[0], rest[1])...), rest[2:]
		} else {
			ops, rest = append(ops, rest[0]), rest[1:]
		}
	}
	p.Ops = ops
}

// slabChannels returns how many of an image's channels stay in L2 together.
func slabChannels(p *plan.Program, image *plan.Tensor) int {
	vectors := p.ISA.Vectors(image.Size[3])
	return ceilDiv(vectors, ceilDiv(image.Words(p.ISA), p.ISA.L2Words*2/3)) * p.ISA.Lanes
}

// expands reports whether an operation only makes a large image that a depthwise convolution reads.
func expands(p *plan.Program, op, next *plan.Op) bool {
	const fewestChannels = 96 // that pay for reading the first operation's input again
	first, _ := op.Core.(kernel.Conv)
	second, _ := next.Core.(kernel.Conv)
	if !first.OneMatrix() || first.Wide || !second.Depthwise || len(op.Stores) != 1 || len(op.Sums)+len(next.Sums) > 0 {
		return false
	}
	image := next.Inputs[0]
	narrow := slices.ContainsFunc(slices.Concat(op.Operands(), next.Tensors()), func(t *plan.Tensor) bool { return t.PerWord > 1 })
	return op.Stores[0].To == image && image.Alias == nil && !narrow && !slices.Contains(next.Operands(), image) &&
		image.Words(p.ISA) > 2*p.ISA.L2Words && slabChannels(p, image) >= fewestChannels
}

func inSlabs(p *plan.Program, expand, depthwise *plan.Op) (ops []*plan.Op) {
	whole := depthwise.Inputs[0]
	image, size := whole, slabChannels(p, whole)
	for first := 0; first < whole.Size[3]; first += size {
		if count := min(size, whole.Size[3]-first); count != image.Size[3] {
			image = new(*whole)
			image.Size[3] = count
		}
		maker, reader := someFilters(expand, first, image.Size[3]), someFilters(depthwise, first, image.Size[3])
		maker.Stores[0].To, reader.Inputs[0] = image, image
		ops = append(ops, maker, reader)
	}
	return ops
}

// someFilters returns a convolution that computes only some of its filters.
func someFilters(whole *plan.Op, first, count int) *plan.Op {
	op, conv := whole.Clone(), whole.Core.(kernel.Conv)
	conv.Filters, op.Space[3], op.Operations = count, count, whole.Operations/whole.Space[3]*count
	op.Core, op.Inputs[1], op.What = conv, op.Inputs[1].Channels(first, count), append(op.What, "in slabs")
	for i, w := range op.Stores {
		op.Stores[i].To = w.To.Channels(first, count)
	}
	op.Rewrite(expr.Substitute(func(t *plan.Tensor) *expr.Expr {
		if t.Size[3] == 1 {
			return nil
		}
		return t.Channels(first, count).Expr()
	}))
	return op
}
