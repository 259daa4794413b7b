package engine

import "sync"

// crew is a predictor's workers, and what they are doing for one call.
type crew struct {
	*Team
	predictor *Predictor
	frames    []*Frame
	dst, src  []float32
	cuts      []int // between the samples of the tasks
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

	// CommonCores are those of most machines. A sample's steps are cut for so many, and
	// past half as many samples, a core for each is faster.
	CommonCores = 16

	// wakingMargin is the part of a call's time that waking other cores for it must save.
	wakingMargin = 0.2
)

func (c *crew) frame(worker int) *Frame {
	if c.frames[worker] == nil {
		c.frames[worker] = c.predictor.frames.create()
	}
	return c.frames[worker]
}

func (c *crew) forward(dst, src []float32, positions int) {
	p, program := c.predictor, c.predictor.program
	samples := len(src) / program.InputSize
	cycles := program.Cost(samples, positions)
	bySteps := 2*samples <= min(p.threads, CommonCores) && cycles >= samples*CooperateCycles
	work := func(share bool) {
		switch {
		case !share:
			c.runShards(dst, src, positions, 1)
		case bySteps:
			c.shareSteps(dst, src)
		default:
			c.runShards(dst, src, positions, p.threads)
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
func (c *crew) shareSteps(dst, src []float32) {
	for len(src) > 0 {
		dst, src = c.predictor.run(c.frame(0), dst, src, func(f *Frame, step *Step) {
			c.step = step.For(c.predictor.threads, f.Samples)
			c.Run(c, c.step.Parts, CooperateCycles)
		})
	}
	c.step = nil
}

// runShards cuts the samples into equal shards for some workers.
func (c *crew) runShards(dst, src []float32, positions, workers int) {
	program := c.predictor.program
	cycles := program.Cost(len(src)/program.InputSize, positions)
	if workers == 1 {
		cycles = 0 // too little for the team to share
	}
	c.dst, c.src, c.cuts = dst, src, program.shards(c.cuts, src, positions, workers)
	c.Run(c, len(c.cuts)-1, cycles)
	c.dst, c.src = nil, nil
}

func (c *crew) RunTask(worker, task, _ int) {
	f := c.frame(worker)
	switch {
	case c.step == nil:
		first, end, program := c.cuts[task], c.cuts[task+1], c.predictor.program
		for dst, src := c.dst[first*program.OutputSize:], c.src[first*program.InputSize:end*program.InputSize]; len(src) > 0; {
			dst, src = c.predictor.run(f, dst, src, (*Frame).runStep)
		}
	case worker == 0:
		f.runPart(c.step, task)
	default:
		lead, own, starts := c.frames[0], f.memory, f.starts
		f.place, f.Observer, f.memory = lead.place, lead.Observer, lead.memory
		f.memory[Scratch] = own[Scratch]
		f.runPart(c.step, task)
		f.memory, f.starts = own, starts
	}
}
