package bench

import (
	"math/bits"
	"runtime"
	"slices"
	"time"

	"kiln/runtime/engine"
)

// Estimate is a call's time on some number of cores, from replaying its schedule. It
// leaves out what cores lose to each other in the caches and on the way to memory.
type Estimate struct {
	Cores  int
	Sample float64
}

// replay returns the seconds of the call on some cores, given those of a barrier between two.
func (s schedule) replay(cores int, barrier float64) float64 {
	total := s.serial
	for _, j := range s.jobs {
		total += j.replay(cores, barrier)
	}
	return total
}

// levels returns the height of engine.Team's tree. Each level costs what a barrier of two workers does.
func levels(workers int) float64 { return float64(bits.Len(uint(workers - 1))) }

// replay follows engine.Team: a worker takes its own range of the tasks from the start, and then the others' from the end.
func (j job) replay(cores int, barrier float64) float64 {
	workers := engine.Sharers(cores, len(j.tasks), j.cycles)
	look := barrier / 4 // at another worker's range: one of the four trips between caches that a barrier takes
	ranges, free, passed := make([][]float64, workers), make([]float64, workers), make([]int, workers)
	for w := range ranges {
		ranges[w] = j.tasks[w*len(j.tasks)/workers : (w+1)*len(j.tasks)/workers]
	}
	last := 0.0
	for left := len(j.tasks); left > 0; {
		w := slices.Index(free, slices.Min(free))
		switch tasks := &ranges[(w+passed[w])%workers]; {
		case len(*tasks) == 0:
			free[w] += look
			passed[w]++
			continue
		case passed[w] == 0:
			free[w], *tasks = free[w]+(*tasks)[0], (*tasks)[1:]
		default:
			end := len(*tasks) - 1
			free[w], *tasks = free[w]+(*tasks)[end]+look, (*tasks)[:end]
		}
		last, left = max(last, free[w]), left-1
	}
	return last + levels(workers)*barrier
}

// spinning is a job whose tasks each take a while, so that every worker has one.
type spinning time.Duration

func (s spinning) RunTask(_, _, _ int) {
	for start := clock(); clock()-start < time.Duration(s); {
	}
}

// measureBarrier returns the seconds of a barrier between two workers, from one of all this machine's cores.
func measureBarrier(window time.Duration) float64 {
	const (
		task  = spinning(2 * time.Microsecond)
		usual = 500e-9 // where there is no second core to measure with
	)
	workers := runtime.GOMAXPROCS(0)
	if workers == 1 {
		return usual
	}
	team := engine.NewTeam(workers)
	alone := measure(window/4, func() { task.RunTask(0, 0, 0) })
	together := measure(window/4, func() { team.Run(task, workers, workers*engine.CooperateCycles) })
	return max(0, together-alone) / levels(workers)
}
