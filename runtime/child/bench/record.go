package bench

import (
	"time"

	"kiln/runtime/engine"
	"kiln/runtime/order"
)

// job is the work between two barriers.
type job struct {
	tasks  []float64 // the seconds of each
	cycles int       // as the engine reckons it, to decide how many workers it is worth
}

// schedule is one call, as one thread ran it.
type schedule struct {
	jobs   []job
	serial float64 // the seconds before and after them
}

// recorder makes a schedule of the calls of steps.
type recorder struct {
	schedule
	start, lastEnd    time.Duration
	lastJob, lastTask any
}

// add counts a call that has just ended. It goes with the one before if their job and task are equal.
func (r *recorder) add(jobKey, taskKey any, cycles int, elapsed time.Duration) {
	if r.jobs == nil {
		r.serial = (clock() - r.start - elapsed).Seconds()
	}
	if jobKey != r.lastJob {
		r.jobs, r.lastTask = append(r.jobs, job{cycles: cycles}), nil
	}
	j := &r.jobs[len(r.jobs)-1]
	if taskKey != r.lastTask {
		j.tasks = append(j.tasks, 0)
	}
	j.tasks[len(j.tasks)-1] += max(0, elapsed.Seconds())
	r.lastJob, r.lastTask, r.lastEnd = jobKey, taskKey, clock()
}

// record makes one call, with an observer that adds to the schedule.
func (r *recorder) record(run runner, observer engine.Observer) schedule {
	run.observe(observer)
	defer run.observe(nil)
	r.start = clock()
	run.call()
	r.serial += (clock() - r.lastEnd).Seconds()
	return r.schedule
}

// recordSample times one sample, in the parts that some cores would take. A barrier follows each step.
func (s Subject) recordSample(run runner, cores int) schedule {
	cycles := engine.CooperateCycles
	if run.program.Cost(1, s.Length) < cycles {
		cycles = 0
	}
	var r recorder
	runPart := timed(func(step *engine.Step, _ *engine.Frame, part int, elapsed time.Duration) {
		r.add(step, part, cycles, elapsed)
	})
	return r.record(run, func(step *engine.Step, f *engine.Frame, part int) {
		if part > 0 { // the first call stands for all
			return
		}
		step = step.For(cores, f.Samples)
		for part := range step.Parts {
			runPart(step, f, part)
		}
	})
}

// recordTraining times one step of training. A barrier follows each phase.
func recordTraining(run runner) schedule {
	phases := map[*engine.Step]*engine.Phase{}
	eachStep(run.program, func(phase *engine.Phase, step *engine.Step) { phases[step] = phase })
	var r recorder
	return r.record(run, timed(func(step *engine.Step, f *engine.Frame, part int, elapsed time.Duration) {
		if phase := phases[step]; phase.Shard > 0 {
			r.add(phase, f.Index(0)/phase.Shard, phase.Cycles, elapsed)
		} else {
			r.add(phase, [2]any{step, part}, phase.Cycles, elapsed)
		}
	}))
}

// typical records calls for a while, and returns the median of each of their times.
func typical(window time.Duration, record func() schedule) schedule {
	const fewestCalls = 3
	var calls []schedule
	for start := clock(); len(calls) < fewestCalls || clock()-start < 2*window; {
		calls = append(calls, record())
	}
	median := func(of func(schedule) float64) float64 {
		times := make([]float64, len(calls))
		for i, call := range calls {
			times[i] = of(call)
		}
		return order.Median(times)
	}
	s := calls[0]
	s.serial = median(func(call schedule) float64 { return call.serial })
	for i, j := range s.jobs {
		for task := range j.tasks {
			j.tasks[task] = median(func(call schedule) float64 { return call.jobs[i].tasks[task] })
		}
	}
	return s
}
