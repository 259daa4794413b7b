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
		op.Schedule.Chunk = stage.Chunk
		f := fetcher{program: p, op: op, near: op.Tensors(), spare: int(op.Cycles) * p.ISA.MemoryWordsPerCycle}
		for next := i + 1; ; next++ {
			if next == count {
				f.near, f.nextChunk = nil, true
			}
			later := stage.Ops[next%count]
			if multiplies(later) {
				f.forProduct(later, stage.Ops[:next%count])
				break
			}
			for _, t := range later.Tensors() {
				f.fetch(later, t, t.Words(p.ISA))
			}
		}
	}
}

// fetcher gives an operation the memory to fetch for later ones.
type fetcher struct {
	program   *plan.Program
	op        *plan.Op
	near      []*plan.Tensor // in the cache already
	spare     int            // the words for each sample that can still arrive in time
	nextChunk bool           // the later operations work on that
}

// forProduct fetches what no earlier operation brings to the cache: the inputs, if they fit and the product
// does not fetch them itself, and of all else the start, which comes before its own fetches can arrive.
func (f *fetcher) forProduct(product *plan.Op, earlier []*plan.Op) {
	set := f.program.ISA
	for _, t := range product.Tensors() {
		if t.Scope != engine.Whole || !t.Sampled() { // few are left, so the search stays cheap
			continue
		}
		if slices.ContainsFunc(earlier, func(op *plan.Op) bool { return slices.Contains(op.Tensors(), t) }) {
			continue
		}
		words := t.Words(set)
		if !slices.Contains(product.Inputs, t) || product.Traits().FetchesInputs || words > set.L2Words/2 {
			words = min(words, set.L1Words)
		}
		f.fetch(product, t, words)
	}
}

// fetch asks for the first words of each of a chunk's samples of a tensor that a later operation uses.
func (f *fetcher) fetch(later *plan.Op, t *plan.Tensor, words int) {
	view, written := t.View(f.program.ISA), slices.Contains(later.Writes(), t)
	inMemory := t.Sampled() && view.Far && !slices.Contains(f.near, t)
	if words = min(words, f.spare); words == 0 || !inMemory || written && t.Bypass || f.nextChunk && !view.Batch {
		return
	}
	request := kernel.Fetch{Buffer: t, Words: words, Written: written}
	if f.nextChunk {
		request.Buffer = kernel.Next{Buffer: t}
	}
	for sample := range f.op.Schedule.Chunk {
		request.Offset = sample * view.Stride[0]
		f.op.Schedule.Ahead = append(f.op.Schedule.Ahead, request)
	}
	f.near, f.spare = append(f.near, t), f.spare-words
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
