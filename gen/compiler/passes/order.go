package passes

import "kiln/gen/compiler/plan"

// order remembers, for each tensor, the last place in a sequence that read it
// and that wrote it. Places count from 1.
type order struct {
	read, written map[*plan.Tensor]int
}

func newOrder() order { return order{map[*plan.Tensor]int{}, map[*plan.Tensor]int{}} }

func (o order) record(op *plan.Op, place int) {
	for _, t := range op.Reads() {
		o.read[t] = max(o.read[t], place)
	}
	for _, t := range op.Writes() {
		o.written[t] = max(o.written[t], place)
	}
}

// after returns the last place that an operation must not come before.
func (o order) after(op *plan.Op) (place int) {
	for _, t := range op.Reads() {
		place = max(place, o.written[t])
	}
	for _, t := range op.Writes() {
		place = max(place, o.written[t], o.read[t])
	}
	return place
}

// readersOf returns the operations that read each tensor.
func readersOf(p *plan.Program) map[*plan.Tensor][]*plan.Op {
	readers := map[*plan.Tensor][]*plan.Op{}
	for _, op := range p.Ops {
		for _, t := range op.Reads() {
			readers[t] = append(readers[t], op)
		}
	}
	return readers
}
