package passes

import (
	"math"

	"kiln/gen/compiler/plan"
)

// shardSize weighs how evenly tasks divide among a few cores against what each
// task must pay: a pass over the weights, and one over its own copy of their gradients.
func shardSize(p *plan.Program, ops []*plan.Op, cycles int) int {
	if p.Mode == plan.Predict || cycles == 0 {
		return p.Samples
	}
	overhead := p.ISA.TaskCycles
	for _, op := range ops {
		overhead += op.WeightUse(p.ISA).TaskWords / p.ISA.MemoryWordsPerCycle
	}
	best, least := 0, math.Inf(1)
	for tasks := 1; tasks <= commonCores; tasks++ {
		size, cost := ceilDiv(p.Samples, tasks), 0.0
		for cores := 2; cores <= commonCores; cores *= 2 {
			turns := ceilDiv(ceilDiv(p.Samples, size), cores)
			cost += float64(turns*(size*(cycles/p.Samples)+overhead)) / float64(cores) // fewer machines have more cores
		}
		if cost < least {
			best, least = size, cost
		}
	}
	return finerShards(p, ops, best)
}

// finerShards halves a shard, for machines of many cores, while that costs the others
// little. A large batch is a sign of such a machine, so it may cost more.
func finerShards(p *plan.Program, ops []*plan.Op, size int) int {
	const allowance, largeBatch = 0.08, 256
	share := float64(min(p.Samples, largeBatch)) / largeBatch
	limit := shardCycles(p, ops, size) * (1 + float64(allowance*share*share))
	for size > 1 && ceilDiv(p.Samples, ceilDiv(size, 2)) <= mostCores && shardCycles(p, ops, ceilDiv(size, 2)) <= limit {
		size = ceilDiv(size, 2)
	}
	return size
}

// shardCycles estimates one sample of a shard, with its share of the task's own copies of the sums.
func shardCycles(p *plan.Program, ops []*plan.Op, shard int) (total float64) {
	ofTask := float64(p.ISA.TaskCycles)
	for _, op := range ops {
		each := op.Cycles
		if !op.Ragged() && shard < wantedMicrobatch(p.ISA, op) {
			each = max(each, cycles(p.ISA, op, shard)) + float64(op.WeightUse(p.ISA).Words)/float64(4*p.ISA.L2WordsPerCycle*shard)
		}
		total += float64(each * float64(p.PerSample(op)))
		for _, t := range op.Writes() {
			if t.Sum {
				ofTask += fetchCycles(p.ISA, t.Words(p.ISA))
			}
		}
	}
	return total + ofTask/float64(shard)
}
