package passes

import (
	"slices"

	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// schedule groups operations into phases, with a barrier between each and the next.
func schedule(p *plan.Program) {
	groups := phaseGroups(p)
	solo := p.Mode != plan.Predict && p.Samples > 1 && !worthSharing(p, len(groups))
	p.Ops = slices.Concat(groups...)
	slots := map[*plan.Tensor]int{} // about how many tasks add to each sum
	for _, ops := range groups {
		phase := &plan.Phase{Stages: []*plan.Stage{{Ops: ops}}}
		for _, op := range ops {
			if !op.BySample {
				cutInParts(p, op, slots)
			}
			if !solo {
				phase.Cycles += int(totalCycles(p, op))
			}
		}
		if ops[0].BySample {
			phase.Shard = shardSize(p, ops, phase.Cycles)
			phase.Stages = stages(p, ops, phase.Shard)
		}
		for _, op := range ops {
			tasks := op.Schedule.Parts
			if op.BySample {
				tasks = ceilDiv(p.Samples, phase.Shard)
			}
			for _, t := range op.Writes() {
				slots[t] = tasks
			}
		}
		p.Phases = append(p.Phases, phase)
	}
}

// cutInParts schedules an operation that runs over the whole batch. Most of its work may be to total the slots of sums.
func cutInParts(p *plan.Program, op *plan.Op, slots map[*plan.Tensor]int) {
	for _, t := range op.Reads() {
		if t.Sum && !op.Sampled() {
			op.Cycles += fetchCycles(p.ISA, slots[t]*t.Words(p.ISA))
		}
	}
	op.Schedule = parts(p, op, totalCycles(p, op))
	setMicrobatch(op, ceilDiv(p.Samples, ceilDiv(p.Samples, 2*maxMicrobatch)))
}

// worthSharing reports whether a second core saves a training step more time
// than the barriers take, and the weights' moves between the cores' caches.
func worthSharing(p *plan.Program, phases int) bool {
	total := 0.0
	for _, op := range p.Ops {
		total += totalCycles(p, op)
	}
	return total > float64(phases*p.ISA.BarrierCycles+p.ISA.HandoverCyclesPerWord*min(weightWords(p), 2*p.ISA.L2Words))
}

// phaseGroups keeps the operations that go by samples in order, and puts each
// of the others in the first phase of such others that it can join, or in the
// last if it makes a transient tensor.
func phaseGroups(p *plan.Program) [][]*plan.Op {
	const preparations = 2 // weights are transposed, then transformed
	groups := make([][]*plan.Op, preparations)
	bySample := func(i int) bool { return len(groups[i]) > 0 && groups[i][0].BySample }
	seen, renewed := newOrder(), renewed(p)
	for _, op := range p.Ops {
		i := seen.after(op)
		if op.BySample {
			i = len(groups)
			if bySample(i - 1) {
				i--
			}
		}
		if !op.BySample && renewed[op.Writes()[0]] && op.Writes()[0].Words(p.ISA) > transientWords(p) {
			i = max(i, len(groups)-2)
		}
		for !op.BySample && i < len(groups) && bySample(i) {
			i++
		}
		if i == len(groups) {
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], op)
		seen.record(op, i+1)
	}
	return slices.DeleteFunc(groups, func(ops []*plan.Op) bool { return len(ops) == 0 })
}

// stages starts a new stage where an operation wants quite another number of samples at a time.
func stages(p *plan.Program, ops []*plan.Op, shard int) []*plan.Stage {
	all := []*plan.Stage{{}}
	for _, op := range ops {
		stage, wanted := all[len(all)-1], min(wantedChunk(p, op, shard), shard)
		muchMore, muchLess := wanted > 2*stage.Chunk, 2*wanted < stage.Chunk || wanted == 1 && stage.Chunk > 1
		if wanted > 0 && stage.Chunk > 0 && (muchMore || muchLess || wanted > stage.Chunk && fillsCache(p, stage)) {
			stage = &plan.Stage{}
			all = append(all, stage)
		}
		stage.Chunk, stage.Ops = max(stage.Chunk, wanted), append(stage.Ops, op)
	}
	for _, stage := range all {
		if stage.Chunk == 0 {
			stage.Chunk = min(shard, maxMicrobatch)
		}
		stage.Chunk = ceilDiv(shard, ceilDiv(shard, stage.Chunk))
		for _, op := range stage.Ops {
			op.Schedule.AnyCount = p.Mode == plan.Predict
			if wantedMicrobatch(p.ISA, op) > 1 {
				setMicrobatch(op, stage.Chunk)
			} else {
				setMicrobatch(op, 1)
			}
		}
	}
	return all
}

// fillsCache reports whether a stage of prediction takes one sample at a time, and a second would push
// its images out of L2. Bands and slabs are sized for one.
func fillsCache(p *plan.Program, stage *plan.Stage) bool {
	large := func(t *plan.Tensor) bool { return t.Sampled() && 2*t.Words(p.ISA) > p.ISA.L2Words }
	return p.Mode == plan.Predict && stage.Chunk == 1 &&
		slices.ContainsFunc(stage.Ops, func(op *plan.Op) bool { return slices.ContainsFunc(op.Tensors(), large) })
}

// wantedChunk returns how many samples of a shard an operation would like at a time. 0 means any number.
func wantedChunk(p *plan.Program, op *plan.Op, shard int) int {
	switch {
	case p.MaxLength > 0 && p.Mode == plan.Predict: // the engine cuts shards by their positions
		return shard
	case op.Ragged():
		return ceilDiv(engine.ShardPositions/2, p.TypicalLength())
	}
	return wantedMicrobatch(p.ISA, op)
}
