package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/ir"
)

// cheapNodes is the size of an expression that costs less than a trip to memory.
const cheapNodes = 32

// recompute makes a cheap function of one tensor, such as the activation after a
// batchnorm, again in the backward pass. Its source is read there anyway, so a
// batch of its values need never leave the cache.
func recompute(p *ir.Program) {
	for _, op := range slices.Clone(p.Ops) {
		if op.Direction != ir.Forward || !op.Elementwise() || !op.BySample || op.CrossesChannels() {
			continue
		}
		for _, w := range op.Stores {
			sources := slices.DeleteFunc(expr.Leaves[*ir.Tensor](w.Value), func(t *ir.Tensor) bool { return !t.Sampled() })
			if w.To.Alias == nil && len(sources) == 1 && sources[0].Alias == nil &&
				len(expr.Nodes(w.Value)) <= cheapNodes && p.Samples*w.To.Words(p.ISA) > kernel.L2Words {
				recomputeWrite(p, op, w)
			}
		}
	}
}

func recomputeWrite(p *ir.Program, source *ir.Op, w ir.Write) {
	var readers []*ir.Op
	for _, op := range p.Ops {
		if op.Direction != ir.Forward && slices.Contains(op.Reads(), w.To) {
			readers = append(readers, op)
		}
	}
	if len(readers) == 0 {
		return
	}
	first, last := slices.Index(p.Ops, readers[0]), slices.Index(p.Ops, readers[len(readers)-1])
	if slices.ContainsFunc(p.Ops[first:last+1], func(op *ir.Op) bool { return !op.BySample && dependsOnSamples(op) }) {
		return // the copy would have to outlive a phase too
	}
	again := *w.To
	again.Name += " again"
	for _, op := range readers {
		op.Rewrite(expr.Substitute(func(t *ir.Tensor) *expr.Expr {
			if t == w.To {
				return again.Expr()
			}
			return nil
		}))
		for i, t := range op.Inputs {
			if t == w.To {
				op.Inputs[i] = &again
			}
		}
	}
	op := *source
	op.What, op.Direction, op.Stores, op.Sums = []string{"recompute"}, ir.Backward, []ir.Write{{To: &again, Value: w.Value}}, nil
	p.Ops = slices.Insert(p.Ops, first, &op)
}

func dependsOnSamples(op *ir.Op) bool {
	return op.Sampled() || slices.ContainsFunc(op.Reads(), func(t *ir.Tensor) bool { return t.Slots > 0 })
}
