package engine

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"kiln/runtime/weights"
)

// Predictor runs a program forward. It is safe for concurrent use, and however
// many call it, has at most one frame for each thread and one for each core.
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

// NewPredictor chooses among programs and loads weights into the one chosen.
func NewPredictor(programs []*Program, tensors weights.Tensors, options Options) (*Predictor, error) {
	program, err := options.ProgramFor(programs, tensors)
	if err != nil {
		return nil, err
	}
	p := &Predictor{program: program, weights: allocate(program.WeightWords), threads: options.Workers()}
	p.frames.create = func() *Frame { return newFrame(program, p.weights, nil) }
	p.crew.Team, p.crew.predictor, p.crew.frames = NewTeam(p.threads), p, make([]*Frame, p.threads)
	p.crew.rested.margin = wakingMargin
	if err := p.Load(tensors); err != nil {
		return nil, err
	}
	return p, nil
}

// Load replaces the weights. It must not run during Forward.
func (p *Predictor) Load(tensors weights.Tensors) error {
	if p.shares(1, p.program.Cost(1, p.program.MaxLength)) { // the crew will do the work, so a caller's frame might never be used again
		return p.program.Load(p.crew.frame(0), tensors)
	}
	f := p.frames.get()
	defer p.frames.put(f)
	return p.program.Load(f, tensors)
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
	positions, err := program.CountPositions(src)
	if err != nil {
		return err
	}
	if p.shares(samples, program.Cost(samples, positions)) {
		defer p.callers.Add(-1)
		if p.callers.Add(1) == 1 && p.crew.inUse.TryLock() { // otherwise other callers have the cores
			defer p.crew.inUse.Unlock()
			p.crew.forward(dst, src, positions)
			return nil
		}
	}
	for len(src) > 0 {
		f := p.frames.get() // for one run, so that a long batch keeps nobody waiting
		dst, src = p.run(f, dst, src, (*Frame).runStep)
		p.frames.put(f)
	}
	return nil
}

// shares says whether a call has work enough for the crew.
func (p *Predictor) shares(samples, cycles int) bool {
	return p.threads > 1 && (samples > 1 && cycles >= shareCycles || cycles >= CooperateCycles)
}

// run takes as many samples through the program as fit, and returns the rest.
func (p *Predictor) run(f *Frame, dst, src []float32, runStep func(*Frame, *Step)) (restOfDst, restOfSrc []float32) {
	program := p.program
	samples := program.fitting(src)
	if program.MaxLength > 0 {
		f.starts = program.Starts(f.starts, src[:samples*program.InputSize])
	}
	f.memory[Destination], f.memory[Source], f.Observer = dst, src, p.observer
	f.reversed = program.Alternates && !f.reversed && p.observer == nil
	f.runShard(&program.Phases[0], 0, samples, runStep)
	f.memory[Destination], f.memory[Source] = nil, nil
	return dst[samples*program.OutputSize:], src[samples*program.InputSize:]
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// WorkingBytes bounds the memory that a predictor's calls add to that of its weights.
func WorkingBytes(programs []*Program, options Options) (int64, error) {
	program, err := options.Program(programs)
	if err != nil {
		return 0, err
	}
	frame := 4*int64(program.WorkerWords+program.ScratchWords) + 2*hugePage // at the worst alignment
	return frame * int64(options.Workers()+runtime.GOMAXPROCS(0)), nil
}
