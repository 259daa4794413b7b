package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
)

// cheapNodes is the size of an expression that costs less than a trip to memory.
const cheapNodes = 32

// recompute makes a cheap function of one tensor, such as the activation after a
// batchnorm, again in the backward pass. Its source is read there anyway, so a
// batch of its values need never leave the cache.
func recompute(p *plan.Program) {
	for _, op := range slices.Clone(p.Ops) {
		if op.Direction != plan.Forward || !op.Elementwise() || !op.BySample || op.CrossesChannels() {
			continue
		}
		for _, w := range op.Stores {
			sources := sampledLeaves(w.Value)
			if w.To.Alias == nil && len(sources) == 1 && sources[0].Alias == nil &&
				len(expr.Nodes(w.Value)) <= cheapNodes && p.Samples*w.To.Words(p.ISA) > p.ISA.L2Words {
				recomputeWrite(p, op, w)
			}
		}
	}
}

func sampledLeaves(x *expr.Expr) []*plan.Tensor {
	return appendNew(nil, slices.DeleteFunc(expr.Leaves[*plan.Tensor](x), func(t *plan.Tensor) bool { return !t.Sampled() }))
}

func backwardReaders(p *plan.Program, t *plan.Tensor) []*plan.Op {
	return slices.DeleteFunc(slices.Clone(p.Ops), func(op *plan.Op) bool { return op.Direction == plan.Forward || !slices.Contains(op.Reads(), t) })
}

func recomputeWrite(p *plan.Program, source *plan.Op, w plan.Write) {
	readers := backwardReaders(p, w.To)
	if len(readers) == 0 {
		return
	}
	first, last := slices.Index(p.Ops, readers[0]), slices.Index(p.Ops, readers[len(readers)-1])
	if slices.ContainsFunc(p.Ops[first:last+1], endsPhase) {
		return // the copy would have to outlive a phase too
	}
	maker := readerOfSource(p.Ops[:first+1], w)
	if maker == nil {
		maker = source.Clone()
		maker.What, maker.Direction, maker.Stores, maker.Sums = nil, plan.Backward, nil, nil
		p.Ops = slices.Insert(p.Ops, first, maker)
	}
	again := *w.To
	again.Name += " again"
	maker.Rewrite(replace(w.To, w.Value))
	maker.What, maker.Stores = appendNew(maker.What, []string{"recompute"}), append(maker.Stores, plan.Write{To: &again, Value: w.Value})
	for _, op := range readers {
		op.Rewrite(replace(w.To, again.Expr()))
		for i, t := range op.Inputs {
			if t == w.To {
				op.Inputs[i] = &again
			}
		}
	}
}

// readerOfSource returns the last operation, since the last barrier, that has the
// write's source in a register at each of its positions.
func readerOfSource(ops []*plan.Op, w plan.Write) *plan.Op {
	for _, op := range slices.Backward(ops) {
		if op.Direction == plan.Forward || endsPhase(op) {
			break
		}
		if op.Space == w.To.Size && slices.Contains(op.Operands(), sampledLeaves(w.Value)[0]) && !slices.Contains(op.Inputs, w.To) {
			return op
		}
	}
	return nil
}

func replace(old *plan.Tensor, with *expr.Expr) func(*expr.Expr) *expr.Expr {
	return expr.Substitute(func(t *plan.Tensor) *expr.Expr {
		if t == old {
			return with
		}
		return nil
	})
}

func endsPhase(op *plan.Op) bool {
	return !op.BySample && (op.Sampled() || slices.ContainsFunc(op.Reads(), func(t *plan.Tensor) bool { return t.Sum }))
}
