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
		t := op.Stores[0].To
		onlyUse := next.Inputs[0] == t && readers[t] == 1 && !slices.Contains(next.Operands(), t)
		return len(op.Stores) == 1 && onlyUse && t.Words(p.ISA) > p.ISA.L2Words
	}
	var ops []*plan.Op
	for rest := p.Ops; len(rest) > 0; {
		best, length, gain := rest[:1], 1, 0.0
		for n := 2; n <= len(rest) && slidesDown(rest[n-2]) && slidesDown(rest[n-1]) && feeds(rest[n-2], rest[n-1]); n++ {
			if banded, saved := inBands(p, rest[:n]); saved > gain {
				best, length, gain = banded, n, saved
			}
		}
		ops, rest = append(ops, best...), rest[length:]
	}
	p.Ops = ops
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
		origin, stride, span := whole.Traits().Sliding.Slide()
		reached := rows{origin + out.first*stride, origin + (out.end-1)*stride + span}
		in := rows{max(reached.first, 0), min(reached.end, whole.Inputs[0].Size[1])}
		padding := [2]int{in.first - reached.first, reached.end - in.end}
		op := restricted(whole, out, in, padding)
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

// restricted returns an operation that makes only some rows. Its windows reach
// some rows of the image, and some of padding above and below.
func restricted(whole *plan.Op, out, in rows, padding [2]int) *plan.Op {
	op := whole.Clone()
	op.Space[1], op.Operations, op.What = out.count(), whole.Operations/whole.Space[1]*out.count(), append(op.What, "in bands")
	op.Inputs[0] = op.Inputs[0].Rows(in.first, in.count())
	for i, w := range op.Stores {
		op.Stores[i].To = w.To.Rows(out.first, out.count())
	}
	op.Rewrite(expr.Substitute(func(t *plan.Tensor) *expr.Expr {
		if t.Size[1] == 1 {
			return nil
		}
		return t.Rows(out.first, out.count()).Expr()
	}))
	op.Core = whole.Traits().Sliding.Band(out.count(), in.count(), padding)
	return op
}
