package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
)

// inline moves an elementwise operation that could not join its operands' maker
// down into the epilogue of its only reader, which spares a pass over an image.
func inline(p *plan.Program) {
	if p.Mode != plan.Predict {
		return
	}
	readers, lastWritten := readersOf(p), map[*plan.Tensor]int{}
	for i, op := range p.Ops {
		for _, t := range op.Writes() {
			lastWritten[t] = i
		}
	}
	for i, op := range p.Ops {
		if !op.Elementwise() || !op.Sampled() || op.CrossesChannels() || len(op.Stores) != 1 {
			continue
		}
		w := op.Stores[0]
		changesLater := slices.ContainsFunc(append(op.Reads(), w.To), func(t *plan.Tensor) bool { return lastWritten[t] > i })
		if len(readers[w.To]) != 1 || changesLater {
			continue
		}
		reader := readers[w.To][0]
		short := len(expr.Nodes(append(reader.Values(), w.Value)...)) <= maxFusedNodes
		if short && reader.Space == op.Space && slices.Contains(reader.Operands(), w.To) && !reader.CrossesChannels() {
			reader.Rewrite(replace(w.To, w.Value))
			reader.Layers, reader.What = appendNew(reader.Layers, op.Layers), appendNew(reader.What, op.What)
		}
	}
}
