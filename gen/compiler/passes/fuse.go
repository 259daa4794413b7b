package passes

import (
	"slices"

	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// maxFusedNodes bounds an epilogue, which is unrolled over a whole register tile.
const maxFusedNodes = 96

// fuse moves each elementwise operation into the epilogue of the last operation
// that it depends on, so that its operands come from registers.
func fuse(p *plan.Program) {
	var ops []*plan.Op
	seen := newOrder()
	for _, op := range hoisted(p.Ops) {
		place := seen.after(op)
		if n := len(ops); n > 0 && searchesSamples(ops[n-1], op) {
			place = n
		}
		if place == 0 || !merge(ops[place-1], op) {
			ops = append(ops, op)
			place = len(ops)
		}
		seen.record(op, place)
	}
	p.Ops = ops
}

// searchesSamples reports whether an operation goes across the caller's samples, which the next reads too. One kernel can do both.
func searchesSamples(op, next *plan.Op) bool {
	return op.Elementwise() && op.CrossesChannels() && slices.ContainsFunc(op.Reads(), func(t *plan.Tensor) bool {
		return t.Scope == engine.Source && slices.Contains(next.Reads(), t)
	})
}

// merge adds next's writes to op's, if that changes no result.
func merge(op, next *plan.Op) bool {
	if !next.Elementwise() || op.Host != nil || op.Space != next.Space {
		return false
	}
	if op.Core != nil && (next.CrossesChannels() || op.Traits().Partial) {
		return false
	}
	// Several samples of one register tile would add to a total at once.
	if op.Core != nil && slices.ContainsFunc(next.Stores, func(w plan.Write) bool { return w.To.Sum }) {
		return false
	}
	if len(expr.Nodes(slices.Concat(op.Values(), next.Values())...)) > maxFusedNodes {
		return false
	}
	writes, inRegisters := op.Writes(), map[*plan.Tensor]*expr.Expr{}
	for _, w := range op.Stores {
		if !w.To.Sum {
			inRegisters[w.To] = w.Value
		}
	}
	for _, t := range next.Operands() {
		if slices.Contains(writes, t.Root()) && inRegisters[t] == nil {
			return false
		}
	}
	for _, t := range next.Writes() {
		if slices.ContainsFunc(op.Inputs, func(in *plan.Tensor) bool { return in.Root() == t }) || inRegisters[t] != nil {
			return false
		}
	}
	next.Rewrite(expr.Substitute(func(t *plan.Tensor) *expr.Expr { return inRegisters[t] }))
	op.Stores, op.Sums = append(op.Stores, next.Stores...), append(op.Sums, next.Sums...)
	op.Layers, op.What = appendNew(op.Layers, next.Layers), appendNew(op.What, next.What)
	return true
}

func appendNew[T comparable](list, more []T) []T {
	for _, x := range more {
		if !slices.Contains(list, x) {
			list = append(list, x)
		}
	}
	return list
}
