package codegen

import (
	"fmt"
	"slices"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// workFields returns the fields of an engine.Step that tell bench how much work it is. A host has no code.
func (w *writer) workFields(op *plan.Op, code *kernel.Kernel) (fields string) {
	add := func(name string, count int) {
		if count > 0 {
			fields += fmt.Sprintf(", %s: %d", name, count)
		}
	}
	add("Operations", op.Operations)
	if code == nil { // a driver's subroutines run plain products
		add("Multiplies", op.Operations/(2*w.ISA.Lanes))
	} else {
		sampleWords, sharedWords := w.traffic(op)
		add("Multiplies", w.multiplies(op, code))
		add("SampleWords", sampleWords)
		add("SharedWords", sharedWords)
	}
	if op.Quadratic {
		add("Growth", 2)
	} else if fields != "" && op.Ragged() {
		add("Growth", 1)
	}
	return fields
}

// multiplies returns a kernel's engine.Step.Multiplies.
func (w *writer) multiplies(op *plan.Op, code *kernel.Kernel) int {
	samples := w.Samples
	if op.BySample {
		samples = max(op.Schedule.Microbatch, 1)
	}
	if op.Ragged() {
		const positions = 256
		return code.Multiplies(positions) * w.MaxLength / positions
	}
	return code.Multiplies(samples) / samples
}

// traffic counts one pass over each tensor, so it is the least that an operation moves.
// It leaves out what is small enough for L1, and the samples that a stage keeps in the cache.
func (w *writer) traffic(op *plan.Op) (sampleWords, sharedWords int) {
	var tensors []*plan.Tensor
	for _, t := range slices.Concat(op.Inputs, op.Operands()) {
		if !slices.Contains(tensors, t) {
			tensors = append(tensors, t)
		}
	}
	for _, store := range op.Stores {
		if !slices.Contains(tensors, store.To) && !store.To.Root().Bypass { // a line is read before it is written
			tensors = append(tensors, store.To)
		}
		tensors = append(tensors, store.To)
	}
	for _, t := range tensors {
		switch words := plan.Count(t.Size) / max(t.PerWord, 1); {
		case t.Ragged() && t.View(w.ISA).Far:
			sampleWords += words * w.MaxLength
		case t.Sampled() && t.View(w.ISA).Far:
			sampleWords += words
		case t.Sampled() || words <= w.ISA.L1Words:
		case t.Sum && !slices.Contains(op.Writes(), t): // it reads and clears every slot
			sharedWords += 2 * words * t.Slots
		default:
			sharedWords += words
		}
	}
	return sampleWords, sharedWords
}
