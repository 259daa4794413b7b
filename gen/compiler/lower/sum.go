package lower

import (
	"kiln/asm/expr"
	"kiln/gen/compiler/graph"
	"kiln/gen/compiler/plan"
)

const (
	typicalTasks = 8       // that share a batch
	longSum      = 1 << 13 // terms in one task's sum, whose rounding errors float32 cannot afford
)

// sum returns the sum of x over all samples and positions, for each channel. Only one operation may read it.
func (l *lowerer) sum(what string, space plan.Size, x *expr.Expr) *plan.Tensor {
	total := l.tensor(what, vector(space[3]))
	total.Sum = true
	if space[0] == 0 {
		total.Compensated = space[1]*space[2]*max(1, l.Batch/typicalTasks) > longSum
	}
	l.emit(what, &plan.Op{Space: space, Sums: []plan.Write{{To: total, Value: x}}})
	return total
}

func (l *lowerer) sumSamples(what string, x *value) *value {
	total := l.tensor(what, sizeOfType(graph.Type{Shape: x.shape}))
	total.Sum = true
	l.emit(what, &plan.Op{Space: sizeOf(x.shape), Stores: []plan.Write{{To: total, Value: l.operand(x, x.shape).Add(total.Expr())}}})
	return l.held(x.shape, total)
}

// moments has the engine finish a batch's statistics, since only it can go back to the values where the guess was poor.
func (l *lowerer) moments(in []*value, eps float64) []*value {
	channels := in[1].shape
	op := &plan.Op{Space: vector(channels[0]), Host: &plan.Host{Method: "Moments"}}
	var results []*value
	for _, name := range []string{"mean", "variance"} {
		t := l.tensor(name, op.Space)
		op.Stores, op.Host.Args, results = append(op.Stores, plan.Write{To: t}), append(op.Host.Args, t), append(results, l.held(channels, t))
	}
	for _, v := range in {
		t := l.channelsLast(l.locate(v), v.shape)
		if t == nil {
			t = l.nhwc(v)
		}
		op.Inputs, op.Host.Args = append(op.Inputs, t), append(op.Host.Args, t)
	}
	op.Host.Args = append(op.Host.Args, eps)
	l.emit("moments", op)
	return results
}
