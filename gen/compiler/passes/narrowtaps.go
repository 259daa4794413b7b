package passes

import (
	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// narrowedTaps returns a quantised convolution of planes whose words hold neighbouring columns, or nil unless
// that takes a third fewer products than words of channels do, which pays for one more pass over the image.
func narrowedTaps(p *plan.Program, op *plan.Op, f format) []*plan.Op {
	core := op.Core.(kernel.Conv)
	x := core.Axes[1][0]
	taps := ceilDiv(x.Taps, f.perWord)
	if op.Inputs[0].Layout != plan.NCHW || x.Dilation > 1 || 3*taps*core.Channels > 2*x.Taps*ceilDiv(core.Channels, f.perWord) {
		return nil
	}
	n := narrowing{program: p, op: op, format: f}
	convolution := withResult(op, n.result())
	words := x
	words.Origin, words.Taps, words.Dilation = 0, taps, f.perWord
	core.Dot, core.Axes[1] = f.dot, []kernel.Axis{words}
	_, last := words.Reach()
	convolution.Core, convolution.Inputs = core, []*plan.Tensor{n.runsOfColumns(x.Origin, last+1), n.weights(1)}
	return append(n.ops, convolution)
}

// runsOfColumns returns a word for each of some columns of the input, with that column and the next few. The
// last words read a little past their row, into memory that is there, and meet weights of zero.
func (n *narrowing) runsOfColumns(first, count int) *plan.Tensor {
	from := n.op.Inputs[0]
	to := n.narrowLike(from)
	to.Layout, to.Size[2], to.Halo[1] = plan.NCHW, count, [2]int{}
	var members []*expr.Expr
	for i := range n.perWord {
		members = append(members, from.Aliased(to.Size, plan.NCHW, [4]int{2: first + i}, plan.Unit).ColumnsLast().Expr())
	}
	n.emit(to.ColumnsLast().Size, []plan.Write{{To: to.ColumnsLast(), Value: n.joined(members, n.offset)}}, nil)
	return to
}
