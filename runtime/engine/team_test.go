package engine

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func onEachTeamSize(t *testing.T, test func(t *testing.T, threads int)) {
	for _, threads := range []int{1, 2, 7, 64} {
		t.Run(fmt.Sprint(threads, " threads"), func(t *testing.T) { test(t, threads) })
	}
}

type jobFunc func(worker, task int)

func (f jobFunc) RunTask(worker, task, _ int) { f(worker, task) }

const heavy = 1 << 30 // cycles for which every helper is woken

// announcing records what each worker is told of its next task.
type announcing struct{ calls [][][2]int }

func (a *announcing) RunTask(worker, task, next int) {
	a.calls[worker] = append(a.calls[worker], [2]int{task, next})
}

func TestAWorkerIsNeverToldToExpectAnotherWorkersTask(t *testing.T) {
	const tasks = 12
	for _, workers := range []int{1, 2, 3} {
		team, job := NewTeam(workers), &announcing{make([][][2]int, workers)}
		for range 50 {
			team.Run(job, tasks, 100*wakeCycles)
		}
		announced, share := 0, tasks/workers
		for worker, calls := range job.calls {
			for _, call := range calls {
				task, next := call[0], call[1]
				if next == task {
					continue
				}
				if announced++; next != task+1 || task/share != worker || next/share != worker {
					t.Fatalf("worker %d of %d was told that task %d follows task %d", worker, workers, next, task)
				}
			}
		}
		if announced == 0 {
			t.Errorf("none of %d workers was told of a next task", workers)
		}
	}
}

func TestEveryTaskRunsOnce(t *testing.T) {
	onEachTeamSize(t, func(t *testing.T, threads int) {
		team, busy := NewTeam(threads), make([]atomic.Bool, threads)
		for round := range 600 {
			runs := make([]int, []int{0, 1, 2, threads - 1, threads, threads + 1, 200}[round%7])
			team.Run(jobFunc(func(worker, task int) {
				if busy[worker].Swap(true) {
					t.Errorf("worker %d has two tasks at once", worker)
				}
				if runs[task]++; task%3 == 0 {
					runtime.Gosched()
				}
				busy[worker].Store(false)
			}), len(runs), []int{heavy, 0, shareCycles, heavy, wakeCycles}[round%5])
			for task, n := range runs {
				if n != 1 {
					t.Fatalf("in round %d, task %d of %d ran %d times", round, task, len(runs), n)
				}
			}
		}
	})
}

// Each task waits for all the others, so the job ends only if every worker takes part.
func TestHelpersEndWhenIdleAndReturnForWork(t *testing.T) {
	onEachTeamSize(t, func(t *testing.T, threads int) {
		team, before := NewTeam(threads), runtime.NumGoroutine()
		for range 3 {
			var arrived sync.WaitGroup
			arrived.Add(threads)
			team.Run(jobFunc(func(int, int) {
				arrived.Done()
				arrived.Wait()
			}), threads, heavy)
			for patience := 10_000; runtime.NumGoroutine() > before; patience-- {
				if time.Sleep(time.Millisecond); patience == 0 {
					t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-before)
				}
			}
		}
	})
}
