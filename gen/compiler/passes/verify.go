package passes

import (
	"errors"
	"fmt"
	"slices"

	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// verify checks what every pass relies on and must leave true.
func verify(p *plan.Program) error {
	if err := verifyDataFlow(p); err != nil || p.Phases == nil {
		return err
	}
	if err := verifyPhases(p); err != nil || !p.Allocated {
		return err
	}
	return verifyMemory(p)
}

// verifyDataFlow checks that each operation reads what has been written, at its own size.
func verifyDataFlow(p *plan.Program) error {
	written, totalled := map[*plan.Tensor]bool{p.Settings: true}, map[*plan.Tensor]bool{}
	for _, b := range p.Bindings {
		written[b.Tensor] = true
	}
	for _, op := range slices.Concat(p.Setup, p.Ops) {
		writes := op.Writes()
		for _, t := range op.Reads() {
			switch {
			case t.Sum && slices.Contains(writes, t):
			case !written[t] && t.Scope != engine.Source:
				return fmt.Errorf("%v reads %q before it is written", op, t.Name)
			case totalled[t]:
				return fmt.Errorf("%v reads the sum %q, which an earlier reader cleared", op, t.Name)
			case t.Sum:
				totalled[t] = true
			}
		}
		for _, t := range op.Operands() {
			for axis, size := range t.Size {
				if size != 1 && size != op.Space[axis] {
					return fmt.Errorf("%v reads %q, of size %v", op, t.Name, t.Size)
				}
			}
		}
		for _, t := range writes {
			written[t] = true
		}
	}
	return nil
}

// verifyPhases checks that the tasks of each phase can run in any order.
func verifyPhases(p *plan.Program) error {
	var all []*plan.Op
	for _, phase := range p.Phases {
		ops := phase.Ops()
		if i := slices.IndexFunc(ops, func(op *plan.Op) bool { return op.BySample == phase.InParts() }); i >= 0 {
			return fmt.Errorf("%v is in the wrong kind of phase", ops[i])
		}
		check := verifyShards
		if phase.InParts() {
			check = verifyParts
		}
		if err := check(ops); err != nil {
			return err
		}
		all = append(all, ops...)
	}
	if !slices.Equal(all, p.Ops) {
		return errors.New("the phases do not hold the program's operations in order")
	}
	return nil
}

// verifyParts checks that no operation touches what another writes.
func verifyParts(ops []*plan.Op) error {
	seen := newOrder()
	for i, op := range ops {
		if place := seen.after(op); place > 0 {
			return fmt.Errorf("%v needs a barrier after %v", op, ops[place-1])
		}
		seen.record(op, i+1)
	}
	return nil
}

// verifyShards checks that a task writes only its own samples and its own copies of sums, and totals none.
func verifyShards(ops []*plan.Op) error {
	for _, op := range ops {
		writes := op.Writes()
		for _, t := range op.Tensors() {
			switch written := slices.Contains(writes, t); {
			case written && !t.Sampled() && !t.Sum:
				return fmt.Errorf("%v writes %q from every shard", op, t.Name)
			case !written && t.Sum:
				return fmt.Errorf("%v totals %q in every shard", op, t.Name)
			}
		}
	}
	return nil
}
