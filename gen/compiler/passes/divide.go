package passes

import (
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

const (
	commonCores     = engine.CommonCores // work is cut for more only where that costs these little
	manyCores       = 64
	largeBatch      = 256 // a sign of a machine of manyCores
	mostCores       = 256
	partCycles      = 20_000          // the least work worth a part of its own
	lightPartCycles = 4_000           // if it needs no pass over weights
	longPartCycles  = 16 * partCycles // and past plannedCores of them
)

// plannedCores returns how many cores each phase should keep busy.
func plannedCores(p *plan.Program) int {
	return max(commonCores, min(manyCores, manyCores*p.Samples/largeBatch))
}

// divide decides how each operation's work is shared: by samples, or in parts.
func divide(p *plan.Program) {
	if p.Mode == plan.Predict {
		dividePrediction(p)
		return
	}
	for _, op := range p.Ops {
		microbatch := min(p.Samples, max(1, wantedMicrobatch(p.ISA, op)))
		if op.Traits().WholeBatch {
			microbatch = p.Samples
		}
		if op.Ragged() {
			microbatch = maxMicrobatch
		}
		op.Cycles = cycles(p.ISA, op, microbatch)
		op.BySample = goesBySample(p, op)
	}
}

// setMicrobatch has an operation take some samples at a time. A ragged one takes positions, whose number varies.
func setMicrobatch(op *plan.Op, samples int) {
	op.Schedule.Microbatch, op.Schedule.Varying = samples, op.Ragged()
	if op.Ragged() {
		op.Schedule.Microbatch = maxMicrobatch
	}
}

func goesBySample(p *plan.Program, op *plan.Op) bool {
	const fewRows = 256
	if !op.Sampled() || op.Traits().WholeBatch {
		return false
	}
	if op.Host != nil {
		return true
	}
	use := op.WeightUse(p.ISA)
	loneCostlySample := p.Samples == 1 && totalCycles(p, op) > 3*partCycles
	// With many weights and few rows, each core had better keep some of the weights.
	mostlyWeights := use.Divisible && use.Words > p.ISA.L2Words/2 && use.Rows*p.Samples*p.PerSample(op) < fewRows
	return !loneCostlySample && !mostlyWeights
}

// dividePrediction runs everything by samples, but gives the steps of a costly
// network parts too, so that the cores can share one sample.
func dividePrediction(p *plan.Program) {
	p.Samples = 1
	for _, op := range p.Ops {
		microbatch := max(1, wantedMicrobatch(p.ISA, op))
		op.BySample, op.Cycles = true, cycles(p.ISA, op, microbatch)
	}
	if p.MaxLength > 0 {
		divideRagged(p)
		return
	}
	total := sampleCycles(p)
	for _, op := range p.Ops {
		// Holding more samples takes memory, so it must save a share of the whole time.
		const worthwhile = 0.01
		use := op.WeightUse(p.ISA)
		if microbatch := wantedMicrobatch(p.ISA, op); p.Samples < microbatch {
			alone := max(cycles(p.ISA, op, 1), fetchCycles(p.ISA, use.Words))
			for p.Samples < microbatch && alone/float64(p.Samples) > worthwhile*total {
				p.Samples *= 2
			}
		}
		if total >= engine.CooperateCycles {
			op.Schedule = parts(p, op, op.Cycles)
		} else if use.Rows == 1 && use.Words > p.ISA.L2Words/2 {
			// The engine takes parts in alternating order, which keeps some of them in cache.
			op.Schedule = kernel.Schedule{Parts: ceilDiv(use.Words, p.ISA.L2Words/3), ByChannel: true}
		}
		p.Alternates = p.Alternates || use.Words > p.ISA.L2Words/2 && 2*use.Words > weightWords(p)-2*p.ISA.L2Words
	}
}

// divideRagged lets a run take as many samples as have room for their positions. Any step
// may be shared, since only a call's lengths say whether that pays.
func divideRagged(p *plan.Program) {
	largest := 1
	for _, op := range p.Ops {
		op.Schedule = parts(p, op, totalCycles(p, op))
		for _, t := range op.Writes() {
			if !t.Ragged() && !t.Kept {
				largest = max(largest, t.Words(p.ISA))
			}
		}
	}
	p.Samples = max(1, min(maxMicrobatch, p.ISA.L2Words/largest))
	p.Positions = min(p.Samples*p.MaxLength, max(p.MaxLength, 2*engine.ShardPositions))
}

// sampleCycles estimates the prediction of one sample.
func sampleCycles(p *plan.Program) (total float64) {
	for _, op := range p.Ops {
		total += float64(op.Cycles * float64(p.PerSample(op)))
	}
	return total
}

// totalCycles estimates an operation over a full batch.
func totalCycles(p *plan.Program, op *plan.Op) float64 {
	if op.Sampled() {
		return op.Cycles * float64(p.Samples*p.PerSample(op))
	}
	return op.Cycles
}

// parts cuts an operation into as many parts as its time is worth, or as its core allows.
func parts(p *plan.Program, op *plan.Op, cycles float64) kernel.Schedule {
	if op.Host != nil {
		return kernel.Schedule{}
	}
	words, least := op.WeightUse(p.ISA).Words, partCycles
	if words == 0 {
		least, words = lightPartCycles, trafficWords(p, op)
	}
	cycles = max(cycles, fetchCycles(p.ISA, words))
	worth := 1
	for worth < plannedCores(p) && cycles >= float64(2*worth*least) || worth < mostCores && cycles >= float64(2*worth*longPartCycles) {
		worth *= 2
	}
	return op.Split(p.ISA, worth)
}
