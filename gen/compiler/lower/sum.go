package lower

import (
	"kiln/asm/expr"
	"kiln/gen/compiler/graph"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine/learn"
)

const (
	typicalTasks = 8       // that share a batch
	longSum      = 1 << 13 // terms in one task's sum, whose rounding errors float32 cannot afford
)

// batchRows returns the usual size of a whole batch's first axis.
func (l *lowerer) batchRows() int {
	if l.rows == plan.Positions {
		return l.Batch * l.TypicalLength()
	}
	return l.Batch
}

// hostParts returns the parts of a step in Go that may go through some values of every row of a batch.
func (l *lowerer) hostParts(values, most int) int {
	const partValues = 1 << 18 // beside which a barrier costs nothing
	return max(1, min(most, l.batchRows()*values/partValues))
}

// sum returns the sum of x over all samples and positions, for each channel. Only one operation may read it.
func (l *lowerer) sum(what string, space plan.Size, x *expr.Expr) *plan.Tensor {
	total := l.tensor(what, vector(space[3]))
	total.Sum = true
	if space[0] <= plan.Samples {
		total.Compensated = space[1]*space[2]*max(1, l.batchRows()/typicalTasks) > longSum
	}
	l.emit(what, &plan.Op{Space: space, Sums: []plan.Write{{To: total, Value: x}}})
	return total
}

func (l *lowerer) sumSamples(what string, x *value) *value {
	total := l.tensor(what, l.sizeOfType(graph.Type{Shape: x.shape}))
	total.Sum = true
	l.emit(what, &plan.Op{Space: l.sizeOf(x.shape), Stores: []plan.Write{{To: total, Value: l.operand(x, x.shape).Add(total.Expr())}}})
	return l.held(x.shape, total)
}

// moments has the engine finish a batch's statistics, since only it can go back to the values where the guess was poor.
func (l *lowerer) moments(in []*value, eps float64) []*value {
	channels := in[1].shape
	mean, variance := l.tensor("mean", vector(channels[0])), l.tensor("variance", vector(channels[0]))
	var from []*plan.Tensor
	for _, v := range in {
		t := l.channelsLast(l.locate(v), v.shape)
		if t == nil {
			t = l.nhwc(v)
		}
		from = append(from, t)
	}
	parts := l.hostParts(plan.Count(from[0].Size), (channels[0]+learn.MomentChannels-1)/learn.MomentChannels)
	l.emitHost("moments", "Moments", []*plan.Tensor{mean, variance}, from, eps, parts).Host.Parts = parts
	return []*value{l.held(channels, mean), l.held(channels, variance)}
}
