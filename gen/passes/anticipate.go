package passes

import (
	"slices"

	"kiln/asm/kernel"
	"kiln/gen/ir"
)

// fewSamples in a chunk can each have a stream of their own.
const fewSamples = 4

// anticipate has each convolution fetch what the operations after it will need
// from memory. Those have too little arithmetic of their own to hide the wait.
func anticipate(p *ir.Program) {
	for _, phase := range p.Phases {
		for _, stage := range phase.Stages {
			if phase.Shard > 0 && p.Mode != ir.Predict && stage.Chunk <= fewSamples {
				anticipateStage(p, stage)
			}
		}
	}
}

// anticipateStage runs on into the next chunk's first operations.
func anticipateStage(p *ir.Program, stage *ir.Stage) {
	for i, op := range stage.Ops {
		if op.Operations == 0 {
			continue
		}
		near, spare := slices.Concat(op.Reads(), op.Writes()), int(op.Cycles)*kernel.MemoryWordsPerCycle
		for k := i + 1; stage.Ops[k%len(stage.Ops)].Operations == 0; k++ {
			next, samples := stage.Ops[k%len(stage.Ops)], k/len(stage.Ops)*stage.Chunk
			if k == len(stage.Ops) {
				near = nil
			}
			for _, t := range slices.Concat(next.Reads(), next.Writes()) {
				if view := t.View(p.ISA); t.Sampled() && view.Far && spare > 0 && !slices.Contains(near, t) {
					view.Offset = samples * view.Stride[0]
					op.Schedule.Ahead, near = append(op.Schedule.Ahead, kernel.Fetch{View: view, Words: min(spare, t.Words(p.ISA))}), append(near, t)
					spare -= t.Words(p.ISA)
				}
			}
		}
	}
}
