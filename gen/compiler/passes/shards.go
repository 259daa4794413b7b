package passes

import (
	"math"

	"kiln/gen/compiler/plan"
)

// shardSize weighs how evenly a phase's tasks divide among the cores against what each task must pay.
func shardSize(p *plan.Program, ops []*plan.Op, cycles int) int {
	if p.Mode == plan.Predict || cycles == 0 {
		return p.Samples
	}
	best, least := 0, math.Inf(1)
	for tasks := 1; tasks <= commonCores; tasks *= 2 {
		size, cost := ceilDiv(p.Samples, tasks), 0.0
		task := taskCycles(p, ops, size)
		for cores := 2; cores <= commonCores; cores *= 2 {
			turns := ceilDiv(ceilDiv(p.Samples, size), cores)
			cost += float64(float64(turns) * task / float64(cores)) // fewer machines have more cores
		}
		if cost < least {
			best, least = size, cost
		}
	}
	return finerShards(p, ops, best)
}

// finerShards halves a shard, for machines of many cores, while that costs the others
// little. A large batch is a sign of such a machine, so it may cost more.
func finerShards(p *plan.Program, ops []*plan.Op, size int) (finest int) {
	const (
		plannedAllowance = 0.25 // to keep manyCores busy
		furtherAllowance = 0.01
	)
	perSample := func(size int) float64 { return taskCycles(p, ops, size) / float64(size) }
	share, first := float64(min(p.Samples, largeBatch))/largeBatch, perSample(size)
	for finest = size; size > 1 && ceilDiv(p.Samples, ceilDiv(size, 2)) <= mostCores; {
		size = ceilDiv(size, 2)
		allowance := furtherAllowance
		if tasks := ceilDiv(p.Samples, size); tasks <= plannedCores(p) {
			allowance = plannedAllowance * float64(tasks) / manyCores
		}
		if perSample(size) <= first*(1+float64(allowance*share*share)) {
			finest = size
		}
	}
	return finest
}

// taskCycles estimates a task that takes a shard through some operations. However few its
// samples, it makes a pass over their weights, and has its own copies of their sums.
func taskCycles(p *plan.Program, ops []*plan.Op, shard int) float64 {
	total := float64(p.ISA.TaskCycles)
	for _, op := range ops {
		use, samples := op.WeightUse(p.ISA), shard*p.PerSample(op)
		passes := 1.0
		if wanted := wantedMicrobatch(p.ISA, op); wanted > 0 && !op.Ragged() {
			passes = max(1, float64(shard)/float64(wanted))
		}
		total += float64(op.Cycles*float64(samples)) + float64(passes*fetchCycles(p.ISA, use.TaskWords))
		for _, t := range op.Writes() {
			if t.Sum { // the slot is written, and later totalled and cleared
				total += fetchCycles(p.ISA, 2*t.Words(p.ISA))
			}
		}
	}
	return total
}
