package passes

import (
	"slices"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// fewSamples in a chunk can each have a stream of their own.
const fewSamples = 4

// anticipate has each convolution fetch what the operations after it will need from memory. Elementwise ones
// have too little arithmetic to hide the wait, and a product reads in an order that the processor cannot foresee.
func anticipate(p *plan.Program) {
	anticipateCode(p)
	for _, phase := range p.Phases {
		for _, stage := range phase.Stages {
			if p.Mode == plan.Predict {
				anticipateBands(p, stage)
			}
			if !phase.InParts() && p.Mode != plan.Predict && stage.Chunk <= fewSamples && p.MaxLength == 0 {
				anticipateStage(p, stage)
			}
		}
	}
}

// anticipateCode has costly kernels fetch their own code, if a run goes through enough memory to push that out of every cache.
func anticipateCode(p *plan.Program) {
	const costlyCycles = 100_000 // beside which the fetch is nothing
	if p.WeightWords+p.WholeWords+p.WorkerWords < p.ISA.L3Words {
		return
	}
	for _, op := range p.Ops {
		op.Schedule.Cold = op.Core != nil && op.Cycles*float64(p.PerSample(op)) >= costlyCycles
	}
}

// anticipateStage runs on into the next chunk's first operations.
func anticipateStage(p *plan.Program, stage *plan.Stage) {
	count := len(stage.Ops)
	multiplies := func(op *plan.Op) bool { return op.Host == nil && op.WeightUse(p.ISA).Rows > 0 }
	for i, op := range stage.Ops {
		if !multiplies(op) {
			continue
		}
		near, spare := op.Tensors(), int(op.Cycles)*p.ISA.MemoryWordsPerCycle // for each sample
		for next, last := i+1, false; !last; next++ {
			if next == count {
				near = nil
			}
			later := stage.Ops[next%count]
			needed := later.Tensors()
			if last = multiplies(later); last {
				needed = unfetchedInputs(p, later, stage.Ops[:next%count])
			}
			for _, t := range needed {
				words, inMemory := min(spare, t.Words(p.ISA)), t.Sampled() && t.View(p.ISA).Far
				if words > 0 && inMemory && !slices.Contains(near, t) {
					fetch(p, op, t, next/count*stage.Chunk, stage.Chunk, words)
					near, spare = append(near, t), spare-words
				}
			}
		}
	}
}

// unfetchedInputs returns those of a product that fit in the cache, and that neither it nor an earlier operation brings there.
func unfetchedInputs(p *plan.Program, op *plan.Op, earlier []*plan.Op) []*plan.Tensor {
	if op.Traits().FetchesInputs {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(op.Inputs), func(t *plan.Tensor) bool {
		if t.Scope != engine.Whole || t.Alias != nil || t.Words(p.ISA) > p.ISA.L2Words/2 { // few are left, so the search stays cheap
			return true
		}
		return slices.ContainsFunc(earlier, func(op *plan.Op) bool { return slices.Contains(op.Tensors(), t) })
	})
}

// fetch has an operation fetch the first words of some samples of a tensor.
func fetch(p *plan.Program, op *plan.Op, t *plan.Tensor, first, samples, words int) {
	op.Schedule.Chunk = samples
	for i := range samples {
		op.Schedule.Ahead = append(op.Schedule.Ahead, kernel.Fetch{Buffer: t, Offset: (first + i) * t.View(p.ISA).Stride[0], Words: words})
	}
}

// anticipateBands has the costliest operation of each band fetch the rows of the samples that the next band copies.
func anticipateBands(p *plan.Program, stage *plan.Stage) {
	var costliest *plan.Op
	for _, op := range stage.Ops {
		if !copiesPlanes(op) {
			if costliest == nil || op.Cycles > costliest.Cycles {
				costliest = op
			}
			continue
		}
		for _, t := range op.Operands() {
			v := t.View(p.ISA)
			if _, inBand := v.Buffer.(plan.Within); inBand && t.Root().Scope == engine.Source && costliest != nil && v.Stride[1] == t.Size[3] {
				for plane := range t.Size[2] {
					costliest.Schedule.Ahead = append(costliest.Schedule.Ahead, kernel.Fetch{Buffer: v.Buffer, Offset: v.Offset + plane*v.Stride[2], Words: t.Size[1] * t.Size[3]})
				}
			}
		}
		costliest = nil
	}
}
