package passes

import (
	"slices"

	"kiln/gen/compiler/plan"
)

// derivedFrom splits off the operations that only derive new tensors from
// those that pass a test, or from each other.
func derivedFrom(ops []*plan.Op, given func(*plan.Tensor) bool) (derived, rest []*plan.Op) {
	ready := map[*plan.Tensor]bool{}
	missing := func(t *plan.Tensor) bool { return !ready[t] && !given(t) }
	for _, op := range ops {
		if op.Sampled() || slices.ContainsFunc(op.Reads(), missing) || slices.ContainsFunc(op.Writes(), isKept) {
			rest = append(rest, op)
			continue
		}
		derived = append(derived, op)
		for _, t := range op.Writes() {
			ready[t] = true
		}
	}
	return derived, rest
}

func isKept(t *plan.Tensor) bool { return t.Kept }

// unchanged returns a test for the weights that none of some operations writes.
func unchanged(ops []*plan.Op) func(*plan.Tensor) bool {
	written := map[*plan.Tensor]bool{}
	for _, op := range ops {
		for _, t := range op.Writes() {
			written[t] = true
		}
	}
	return func(t *plan.Tensor) bool { return t.Kept && !written[t] }
}

// hoisted puts first the work on weights that never change, so that it comes
// between no two operations that could fuse.
func hoisted(ops []*plan.Op) []*plan.Op { return slices.Concat(derivedFrom(ops, unchanged(ops))) }

// hoist moves the work on weights that never change to the time of loading them.
func hoist(p *plan.Program) {
	constant := unchanged(p.Ops)
	p.Setup, p.Ops = derivedFrom(p.Ops, func(t *plan.Tensor) bool { return constant(t) && t != p.Settings })
}

// renewed finds the forms of the weights, such as their transposes, that each step makes anew.
func renewed(p *plan.Program) map[*plan.Tensor]bool {
	forms := map[*plan.Tensor]bool{}
	derived, _ := derivedFrom(p.Ops, isKept)
	for _, op := range derived {
		for _, t := range op.Writes() {
			forms[t] = true
		}
	}
	return forms
}

// transientWords make a renewed tensor transient: it is made just before its use, so that it can share memory.
func transientWords(p *plan.Program) int { return 2 * p.ISA.L2Words }
