package engine

import "sync"

// crew is a predictor's workers, and what they are doing for one call.
type crew struct {
	*Team
	predictor *Predictor
	frames    []*Frame
	dst, src  []float32
	shard     int
	step      *Step // if set, the tasks are its parts, on the first frame's samples

	_     [cacheLine]byte // helpers read what is above, and only the caller touches the rest
	inUse sync.Mutex
	pace  pace
	// Sharing costs more when each call must wake the helpers, so that is timed apart.
	brisk, rested Governor
}

const (
	// CooperateCycles is the cost of a sample that is worth a barrier after every step.
	CooperateCycles = 400_000

	// wakingMargin is the part of a call's time that waking other cores for it must save.
	wakingMargin = 0.2
)

func (c *crew) frame(worker int) *Frame {
	if c.frames[worker] == nil {
		c.frames[worker] = c.predictor.frames.create()
	}
	return c.frames[worker]
}

func (c *crew) forward(dst, src []float32, samples int) {
	p, program := c.predictor, c.predictor.program
	cycles := samples * program.Cycles
	bySteps := 2*samples <= p.threads && samples <= program.Samples && program.Cycles >= CooperateCycles
	work := func(share bool) {
		switch {
		case !share:
			c.runShards(dst, src, samples, 1)
		case bySteps:
			c.shareSteps(dst, src, samples)
		default:
			c.runShards(dst, src, samples, p.threads)
		}
	}
	switch brisk := c.pace.begin(clock()); {
	case brisk && bySteps:
		c.brisk.Run(cycles, work)
	case brisk:
		work(true)
	case cycles < wakeCycles:
		work(false)
	default:
		c.rested.Run(cycles, work)
		c.dismiss()
	}
	c.pace.finish(clock())
}

// shareSteps has the workers take the parts of each step in turn.
func (c *crew) shareSteps(dst, src []float32, samples int) {
	c.predictor.runShard(c.frame(0), dst, src, 0, samples, func(_ *Frame, step *Step) {
		c.step = step
		c.Run(c, step.Parts, CooperateCycles)
	})
	c.step = nil
}

// runShards cuts the samples into equal shards for some workers.
func (c *crew) runShards(dst, src []float32, samples, workers int) {
	program := c.predictor.program
	rounds, cycles := ceilDiv(samples, workers*program.Samples), samples*program.Cycles
	if workers == 1 {
		cycles = 0 // too little for the team to share
	}
	c.dst, c.src, c.shard = dst, src, ceilDiv(samples, workers*rounds)
	c.Run(c, ceilDiv(samples, c.shard), cycles)
	c.dst, c.src = nil, nil
}

func (c *crew) RunTask(worker, task int) {
	f := c.frame(worker)
	switch {
	case c.step == nil:
		first, samples := task*c.shard, len(c.src)/c.predictor.program.InputSize
		c.predictor.runShard(f, c.dst, c.src, first, min(c.shard, samples-first), (*Frame).runStep)
	case worker == 0:
		f.runPart(c.step, task)
	default:
		lead, own := c.frames[0], f.memory
		f.Samples, f.position, f.Observer, f.memory = lead.Samples, lead.position, lead.Observer, lead.memory
		f.memory[Scratch] = own[Scratch]
		f.runPart(c.step, task)
		f.memory = own
	}
}
