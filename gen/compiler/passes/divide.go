package passes

import (
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

const (
	maxParts   = 16
	partCycles = 20_000 // the least work worth a part of its own
	// filtersPerTransform pay for a part's own transform of Winograd's input.
	filtersPerTransform = 128
)

// divide decides how each operation's work is shared: by samples, or in parts.
func divide(p *plan.Program) {
	if p.Mode == plan.Predict {
		dividePrediction(p)
		return
	}
	for _, op := range p.Ops {
		microbatch, wholeBatch := min(p.Samples, max(1, wantedMicrobatch(p.ISA, op))), sumsWholeBatch(op)
		if wholeBatch {
			microbatch = p.Samples
		}
		op.Cycles = cycles(p.ISA, op, microbatch)
		alone := p.Samples == 1 && op.Cycles > 3*partCycles
		op.BySample = op.Sampled() && !wholeBatch && (op.Host != nil || !alone && !heavy(p, op))
		if !op.BySample {
			op.Schedule = parts(p, op, totalCycles(p, op))
			op.Schedule.Microbatch = ceilDiv(p.Samples, ceilDiv(p.Samples, 2*maxMicrobatch))
		}
	}
}

// heavy reports whether an operation has so many weights, and so few rows, that
// each core had better keep some of the weights.
func heavy(p *plan.Program, op *plan.Op) bool {
	words, rows := weightUse(p.ISA, op)
	if _, winograd := op.Core.(kernel.Winograd); op.Space[0] != 0 || winograd && op.Space[3] < 2*filtersPerTransform {
		return false
	}
	return words > kernel.L2Words/2 && rows*p.Samples < 256
}

// dividePrediction runs everything by samples, but gives the steps of a costly
// network parts too, so that the cores can share one sample.
func dividePrediction(p *plan.Program) {
	total := 0.0
	p.Samples = 1
	for _, op := range p.Ops {
		microbatch := max(1, wantedMicrobatch(p.ISA, op))
		op.BySample, op.Cycles = true, cycles(p.ISA, op, microbatch)
		total += op.Cycles
	}
	for _, op := range p.Ops {
		// Holding more samples takes memory, so it must save a share of the whole time.
		const worthwhile = 0.01
		words, rows := weightUse(p.ISA, op)
		if microbatch := wantedMicrobatch(p.ISA, op); p.Samples < microbatch {
			alone := max(cycles(p.ISA, op, 1), float64(words)/kernel.MemoryWordsPerCycle)
			for p.Samples < microbatch && alone/float64(p.Samples) > worthwhile*total {
				p.Samples *= 2
			}
		}
		if total >= engine.CooperateCycles {
			op.Schedule = parts(p, op, op.Cycles)
		} else if rows == 1 && words > kernel.L2Words/2 {
			// The engine takes parts in alternating order, which keeps some of them in cache.
			op.Schedule = kernel.Schedule{Parts: ceilDiv(words, kernel.L2Words/3), ByChannel: true}
		}
	}
}

func sumsWholeBatch(op *plan.Op) bool {
	switch core := op.Core.(type) {
	case kernel.WeightGradient:
		return !core.Accumulates
	case kernel.WinogradGradient:
		return !core.Accumulates
	}
	return false
}

// totalCycles estimates an operation over a full batch.
func totalCycles(p *plan.Program, op *plan.Op) float64 {
	if op.Sampled() {
		return op.Cycles * float64(p.Samples)
	}
	return op.Cycles
}

func parts(p *plan.Program, op *plan.Op, cycles float64) kernel.Schedule {
	const rowsPerPart = 24
	words, rows := weightUse(p.ISA, op)
	s := kernel.Schedule{Parts: 1}
	for s.Parts < maxParts && max(cycles, float64(words)/kernel.MemoryWordsPerCycle) >= float64(2*s.Parts*partCycles) {
		s.Parts *= 2
	}
	if rows == 0 {
		_, transposes := op.Core.(kernel.Transpose)
		s.ByChannel = !transposes && (!op.Sampled() || op.Space[1]*op.Space[2] == 1)
		return s
	}
	if op.Space[0] != 0 && !sumsWholeBatch(op) { // each part has a copy of the sums
		s.Parts = min(s.Parts, 4)
		return s
	}
	_, winograd := op.Core.(kernel.Winograd)
	s.ByChannel = rows < 2*rowsPerPart || !winograd && words > kernel.L2Words || op.Space[0] != 0
	switch {
	case !s.ByChannel:
		s.Parts = min(s.Parts, rows/rowsPerPart)
	case winograd: // every part transforms the input again
		s.Parts = min(s.Parts, max(2, op.Space[3]/filtersPerTransform))
	}
	return s
}
