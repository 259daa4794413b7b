package bench

import (
	"slices"
	"sync/atomic"
	"time"

	"kiln/runtime/engine"
)

// StepTiming is the processor time that one sample spends in the steps of one layer and kind.
type StepTiming struct {
	Layer, What string
	Operations  int
	Sample      float64
}

// profile times whole calls, and then their steps: reading the clock slows small ones.
func profile(program *engine.Program, observe func(engine.Observer), samples int, window time.Duration, call func()) Timing {
	timing := Timing{Sample: measure(window, call) / float64(samples)}
	var steps []*engine.Step
	spent := map[*engine.Step]*atomic.Int64{}
	for _, phase := range program.Phases {
		for _, stage := range phase.Stages {
			for i := range stage.Steps {
				steps, spent[&stage.Steps[i]] = append(steps, &stage.Steps[i]), &new([16]atomic.Int64)[0] // a cache line each
			}
		}
	}
	origin := time.Now()
	clock := time.Duration(measure(time.Millisecond, func() { _ = time.Since(origin) }) * float64(time.Second))
	observe(func(step *engine.Step, f *engine.Frame, part int) {
		start := time.Since(origin)
		step.Run(f, part)
		elapsed := time.Since(origin) - start - clock
		spent[step].Add(int64(elapsed))
	})
	defer observe(nil)
	calls := 0
	for start := time.Now(); time.Since(start) < 2*window; calls++ {
		call()
	}
	for _, step := range steps {
		seconds := time.Duration(max(1, spent[step].Load())).Seconds() / float64(calls*samples)
		i := slices.IndexFunc(timing.Steps, func(t StepTiming) bool { return t.Layer == step.Layer && t.What == step.What })
		if i < 0 {
			i, timing.Steps = len(timing.Steps), append(timing.Steps, StepTiming{Layer: step.Layer, What: step.What})
		}
		timing.Steps[i].Operations += step.Operations
		timing.Steps[i].Sample += seconds
	}
	return timing
}
