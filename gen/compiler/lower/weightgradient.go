package lower

import (
	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// weightGradient sums in one of two ways. Where the weights are few beside the
// values, each task sums its own samples while they are in cache. Otherwise the
// values wait until the whole batch has them, and each task takes some weights.
func (l *lowerer) weightGradient(c *convolution, x, delta *value) *value {
	in, out, total := l.image(c, x), l.nhwc(delta), c.weights.like(" gradient")
	makeRoom(in, c.Window)
	tasks := min(max(typicalTasks, l.Batch/typicalTasks), 4*l.Batch) // a large batch has more, and one sample's are bands of its rows
	early := tasks*plan.Count(total.Size) < l.batchRows()*(plan.Count(in.Size)+plan.Count(out.Size))
	emit := func() *plan.Op {
		op := l.emitCore("weight gradient", kernel.WeightGradient{Window: c.Window, Accumulates: early}, total, in, out)
		op.Operations = l.productOperations(total)
		return op
	}
	if early {
		total.Sum, emit().Stores[0].Value = true, kernel.Result.Add(total.Expr())
	}
	v := l.newValue(c.weights.value.Shape)
	v.formula = func() *expr.Expr {
		if !early {
			emit()
		}
		if c.sparse {
			return total.Expr().Mul(l.companion(c.weights, engine.Constant, " mask", 1).Expr())
		}
		return total.Expr()
	}
	return v
}
