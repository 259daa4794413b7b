package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
)

const maxBands = 64

// band takes a few rows at a time through layers whose images are too large for
// the cache. Rows that two bands need are computed twice.
func band(p *plan.Program) {
	if p.Mode != plan.Predict {
		return
	}
	readers := map[*plan.Tensor]int{}
	for _, op := range p.Ops {
		for _, t := range op.Reads() {
			readers[t]++
		}
	}
	feeds := func(op, next *plan.Op) bool {
		if !slidesDown(next) || !slidesDown(op) && !copiesPlanes(op) {
			return false
		}
		t := next.Inputs[0]
		onlyUse := readers[t] == 1 && !slices.Contains(next.Operands(), t)
		makesIt := op.Stores[0].To == t || copiesPlanes(op) && op.Stores[0].To.Root() == t
		return len(op.Stores) == 1 && makesIt && onlyUse && t.Words(p.ISA) > p.ISA.L2Words
	}
	var ops []*plan.Op
	for rest := p.Ops; len(rest) > 0; {
		length := 1
		for length < len(rest) && feeds(rest[length-1], rest[length]) {
			length++
		}
		ops, rest = append(ops, bestCuts(p, rest[:length])...), rest[length:]
	}
	p.Ops = ops
}

// bestCuts cuts a chain into runs of bands, where that saves most. A longer run spills less and repeats more rows.
func bestCuts(p *plan.Program, chain []*plan.Op) []*plan.Op {
	const longestRun = 12
	type choice struct {
		ops   []*plan.Op
		saved float64
	}
	best := make([]choice, len(chain)+1) // for each number of leading operations
	for end := 1; end <= len(chain); end++ {
		best[end] = choice{slices.Concat(best[end-1].ops, chain[end-1:end]), best[end-1].saved}
		for first := max(0, end-longestRun); first < end-1; first++ {
			if banded, saved := inBands(p, chain[first:end]); best[first].saved+saved > best[end].saved {
				best[end] = choice{slices.Concat(best[first].ops, banded), best[first].saved + saved}
			}
		}
	}
	return best[len(chain)].ops
}

// copiesPlanes reports whether an operation only fills an image of planes, as that of the input is.
func copiesPlanes(op *plan.Op) bool {
	return op.Elementwise() && len(op.Stores) == 1 && op.Stores[0].To.Root().Layout == plan.NCHW
}

// rows is a range of rows, without its end.
type rows struct{ first, end int }

func (r rows) count() int { return r.end - r.first }

// slidesDown reports whether an operation has a window that slides down its input, and always meets the image.
func slidesDown(op *plan.Op) bool {
	window := op.Traits().Sliding
	if window == nil || op.Space[1] == 1 {
		return false
	}
	origin, stride, span := window.Slide()
	lastStart := origin + (op.Space[1]-1)*stride
	return span > 0 && origin+span > 0 && lastStart < op.Inputs[0].Size[1]
}

// inBands returns a chain of operations as bands, and about how many cycles that saves.
func inBands(p *plan.Program, chain []*plan.Op) (ops []*plan.Op, saved float64) {
	height, largest := chain[len(chain)-1].Space[1], 0
	for _, op := range chain[1:] {
		words := op.Inputs[0].Words(p.ISA)
		largest, saved = max(largest, words), saved+float64(p.ISA.SpillCyclesPerWord*float64(words))
	}
	computed := make([]int, len(chain))
	size := ceilDiv(height, min(maxBands, ceilDiv(largest, p.ISA.L2Words*2/3)))
	for first := 0; first < height; first += size {
		piece := oneBand(chain, rows{first, min(first+size, height)})
		for i, op := range piece {
			computed[i] += op.Space[1]
		}
		ops = append(ops, piece...)
	}
	for i, op := range chain {
		saved -= float64(cycles(p.ISA, op, 1) * (float64(computed[i])/float64(op.Space[1]) - 1))
	}
	return ops, saved
}

// oneBand returns the operations that make some rows of a chain's result.
func oneBand(chain []*plan.Op, out rows) []*plan.Op {
	ops := make([]*plan.Op, len(chain))
	for i, whole := range slices.Backward(chain) {
		if copiesPlanes(whole) {
			ops[i] = someRows(whole, out)
			ops[i].Stores[0].To = ops[i+1].Inputs[0].ColumnsLast()
			break
		}
		origin, stride, span := whole.Traits().Sliding.Slide()
		reached := rows{origin + out.first*stride, origin + (out.end-1)*stride + span}
		in := rows{max(reached.first, 0), min(reached.end, whole.Inputs[0].Size[1])}
		padding := [2]int{in.first - reached.first, reached.end - in.end}
		op := someRows(whole, out)
		op.Inputs[0], op.Core = op.Inputs[0].Rows(in.first, in.count()), whole.Traits().Sliding.Band(out.count(), in.count(), padding)
		if i > 0 {
			t := *whole.Inputs[0]
			t.Size[1] = in.count()
			if t.Halo[0] != [2]int{} {
				t.Halo[0] = padding
			}
			op.Inputs[0] = &t
		}
		if i < len(chain)-1 {
			op.Stores[0].To = ops[i+1].Inputs[0]
		}
		ops[i], out = op, in
	}
	return ops
}

// someRows returns an operation whose writes are of only some rows.
func someRows(whole *plan.Op, out rows) *plan.Op {
	op := whole.Clone()
	op.Space[1], op.Operations, op.What = out.count(), whole.Operations/whole.Space[1]*out.count(), append(op.What, "in bands")
	for i, w := range op.Stores {
		op.Stores[i].To = w.To.Rows(out.first, out.count())
	}
	op.Rewrite(expr.Substitute(func(t *plan.Tensor) *expr.Expr {
		if t.Size[1] == 1 {
			return nil
		}
		return t.Rows(out.first, out.count()).Expr()
	}))
	return op
}
