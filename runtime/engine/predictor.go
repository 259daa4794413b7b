package engine

import (
	"fmt"
	"sync"
	"sync/atomic"

	"kiln/runtime/weights"
)

// Predictor runs a program forward. It is safe for concurrent use.
type Predictor struct {
	program  *Program
	weights  []float32
	frames   framePool
	observer Observer
	threads  int

	_       [cacheLine]byte
	callers atomic.Int32 // with work enough to share; the first has the crew
	crew    crew
}

// crew is the workers, and what they are doing for one call.
type crew struct {
	*team
	predictor *Predictor
	frames    []*Frame
	dst, src  []float32
	shard     int
	step      *Step // if set, the tasks are its parts, on the first frame's samples
	governor  governor
	inUse     sync.Mutex
}

// CooperateCycles is the cost of a sample that is worth a meeting after every step.
const CooperateCycles = 400_000

// NewPredictor chooses among programs and loads weights into the one chosen.
func NewPredictor(programs []*Program, tensors weights.Tensors, options Options) (*Predictor, error) {
	program, err := options.program(programs)
	if err != nil {
		return nil, err
	}
	p := &Predictor{program: program, weights: allocate(program.WeightWords), threads: options.threads()}
	p.frames.create = func() *Frame { return newFrame(program, p.weights, nil) }
	p.crew.team, p.crew.predictor, p.crew.frames = newTeam(p.threads), p, make([]*Frame, p.threads)
	if err := p.Load(tensors); err != nil {
		return nil, err
	}
	return p, nil
}

// Load replaces the weights. It must not run during Forward.
func (p *Predictor) Load(tensors weights.Tensors) error {
	f := p.frames.get()
	defer p.frames.put(f)
	return p.program.load(f, tensors)
}

// ISA names the kernels in use.
func (p *Predictor) ISA() string { return p.program.ISA }

// Observe sets an observer, or with nil removes it. It must not run during Forward.
func (p *Predictor) Observe(observer Observer) { p.observer = observer }

// Close frees the workers' memory. Their goroutines end whenever they are idle.
func (p *Predictor) Close() {
	p.crew.inUse.Lock()
	defer p.crew.inUse.Unlock()
	clear(p.crew.frames)
	p.frames.forget()
}

// Forward writes to dst the outputs of the samples in src.
func (p *Predictor) Forward(dst, src []float32) error {
	program := p.program
	samples := len(src) / program.InputSize
	if len(src) != samples*program.InputSize {
		return fmt.Errorf("src has %d values, which is not a whole number of samples of %d", len(src), program.InputSize)
	}
	if len(dst) != samples*program.OutputSize {
		return fmt.Errorf("dst has %d values, but %d samples give %d", len(dst), samples, samples*program.OutputSize)
	}
	if p.threads > 1 && (samples > 1 && samples*program.Cycles >= shareCycles || samples == 1 && program.Cycles >= CooperateCycles) {
		defer p.callers.Add(-1)
		if p.callers.Add(1) == 1 && p.crew.inUse.TryLock() { // otherwise other callers have the cores
			defer p.crew.inUse.Unlock()
			p.crew.forward(dst, src, samples)
			return nil
		}
	}
	f := p.frames.get()
	for first := 0; first < samples; first += program.Samples {
		p.runShard(f, dst, src, first, min(program.Samples, samples-first), (*Frame).runStep)
	}
	p.frames.put(f)
	return nil
}

func (p *Predictor) runShard(f *Frame, dst, src []float32, first, samples int, run func(*Frame, *Step)) {
	f.memory[Destination], f.memory[Source], f.observer = dst, src, p.observer
	f.reversed = !f.reversed && p.observer == nil
	f.runShard(&p.program.Phases[0], first, samples, run)
	f.memory[Destination], f.memory[Source] = nil, nil
}

func (c *crew) frame(worker int) *Frame {
	if c.frames[worker] == nil {
		c.frames[worker] = c.predictor.frames.get()
	}
	return c.frames[worker]
}

func (c *crew) forward(dst, src []float32, samples int) {
	p, program := c.predictor, c.predictor.program
	if 2*samples <= p.threads && samples <= program.Samples && program.Cycles >= CooperateCycles {
		c.governor.run(program.Cycles, func(share bool) {
			p.runShard(c.frame(0), dst, src, 0, samples, func(f *Frame, step *Step) {
				if c.step = step; share {
					c.run(c, step.Parts, CooperateCycles)
				} else {
					f.runStep(step)
				}
			})
		})
		c.step = nil
		return
	}
	rounds := ceilDiv(samples, p.threads*program.Samples)
	c.dst, c.src, c.shard = dst, src, ceilDiv(samples, p.threads*rounds)
	c.run(c, ceilDiv(samples, c.shard), samples*program.Cycles)
	c.dst, c.src = nil, nil
}

func (c *crew) runTask(worker, task int) {
	f := c.frame(worker)
	switch {
	case c.step == nil:
		first, samples := task*c.shard, len(c.src)/c.predictor.program.InputSize
		c.predictor.runShard(f, c.dst, c.src, first, min(c.shard, samples-first), (*Frame).runStep)
	case worker == 0:
		f.runPart(c.step, task)
	default:
		lead, own := c.frames[0], f.memory
		f.Samples, f.position, f.observer, f.memory = lead.Samples, lead.position, lead.observer, lead.memory
		f.memory[Scratch] = own[Scratch]
		f.runPart(c.step, task)
		f.memory = own
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
