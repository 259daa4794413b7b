package bench

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"kiln/runtime/engine"
)

// StepTiming is the processor time that one sample spends in the steps of one layer and kind.
type StepTiming struct {
	Layer, What string
	Operations  int
	Multiplies  int
	Bytes       float64 // the least that are moved beyond L1
	Sample      float64
}

var epoch = time.Now()

// clock reads only the monotonic clock.
func clock() time.Duration { return time.Since(epoch) }

var readingTime = sync.OnceValue(func() time.Duration {
	return time.Duration(measure(time.Millisecond, func() { clock() }) * float64(time.Second))
})

// timed returns an observer that reports how long each call of a step took, less the time of reading the clock.
func timed(report func(step *engine.Step, f *engine.Frame, part int, elapsed time.Duration)) engine.Observer {
	reading := readingTime()
	return func(step *engine.Step, f *engine.Frame, part int) {
		start := clock()
		step.Run(f, part)
		report(step, f, part, clock()-start-reading)
	}
}

func eachStep(program *engine.Program, visit func(*engine.Phase, *engine.Step)) {
	for p := range program.Phases {
		for _, stage := range program.Phases[p].Stages {
			for i := range stage.Steps {
				for step := &stage.Steps[i]; step != nil; step = step.Fine {
					visit(&program.Phases[p], step)
				}
			}
		}
	}
}

// tally counts the calls of a step's parts, and their time.
type tally struct {
	parts, spent atomic.Int64
	_            [14]int64 // so that no two share a cache line
}

// profile times whole calls, and then their steps: reading the clock slows small ones.
func (s Subject) profile(r runner) Timing {
	timing := Timing{Sample: measure(s.Window, r.call) / float64(r.samples)}
	tallies := map[*engine.Step]*tally{}
	eachStep(r.program, func(_ *engine.Phase, step *engine.Step) { tallies[step] = new(tally) })
	r.observe(timed(func(step *engine.Step, _ *engine.Frame, _ int, elapsed time.Duration) {
		tallies[step].spent.Add(int64(elapsed))
		tallies[step].parts.Add(1)
	}))
	defer r.observe(nil)
	calls := 0
	for start := time.Now(); time.Since(start) < 2*s.Window; calls++ {
		r.call()
	}
	share := float64(s.Length) / float64(max(r.program.MaxLength, 1))
	eachStep(r.program, func(_ *engine.Phase, step *engine.Step) {
		i := slices.IndexFunc(timing.Steps, func(t StepTiming) bool { return t.Layer == step.Layer && t.What == step.What })
		if i < 0 {
			i, timing.Steps = len(timing.Steps), append(timing.Steps, StepTiming{Layer: step.Layer, What: step.What})
		}
		atLength := math.Pow(share, float64(step.Growth))
		timing.Steps[i].Operations += int(float64(step.Operations) * atLength)
		if parts := tallies[step].parts.Load(); parts > 0 { // a step or its fine one ran
			passes := float64(parts) / float64(step.Parts*calls*r.samples)
			timing.Steps[i].Multiplies += int(float64(step.Multiplies) * atLength)
			timing.Steps[i].Bytes += wordBytes * (float64(step.SampleWords)*atLength + float64(step.SharedWords)*passes)
		}
		timing.Steps[i].Sample += time.Duration(max(1, tallies[step].spent.Load())).Seconds() / float64(calls*r.samples)
	})
	return timing
}
