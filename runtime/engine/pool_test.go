package engine

import (
	"runtime"
	"sync"
	"testing"
)

func TestMemoryFollowsTheCoresNotTheCallers(t *testing.T) {
	const callers, frameWords = 200, 1 << 20
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for _, threads := range []int{1, 3} {
		for _, cycles := range sampleCosts {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			program := weighing(cycles)
			program.WorkerWords = frameWords
			p := newPredictor(t, program, threads)
			p.Observe(func(step *Step, f *Frame, part int) {
				runtime.Gosched() // as a long call is preempted, with its frame in use
				step.Run(f, part)
			})
			var group sync.WaitGroup
			for caller := range callers {
				group.Go(func() {
					if err := checkWeighing(p, 1+caller%12, caller); err != nil {
						t.Error(err)
					}
				})
			}
			group.Wait()
			runtime.ReadMemStats(&after)
			const callersOwn = 2 << 20
			bound, err := WorkingBytes([]*Program{program}, Options{Threads: threads, ISA: "generic"})
			if took := int64(after.TotalAlloc - before.TotalAlloc); err != nil || took > bound+callersOwn {
				t.Errorf("%d threads, %d cycles: %d callers took %d bytes; the bound is %d, with error %v", threads, cycles, callers, took, bound, err)
			}
		}
	}
}
