package engine

import (
	"math"
	"runtime"
	"sync/atomic"
	"time"
)

// Job is a number of tasks that may run in any order.
type Job interface {
	RunTask(worker, task int)
}

// Team shares jobs between its caller, who is worker 0, and helpers. Each has
// a range of tasks, the same from job to job so that data stays in its cache,
// and steals from the others when that is done. Nobody waits for a helper to
// start, and an idle helper's goroutine ends.
//
// Ranges are dealt down a tree of the workers, and finished tasks are counted up
// it, so a barrier takes a time that grows as the logarithm of their number.
type Team struct {
	workers   []worker
	dismissed atomic.Bool
	// These describe the job. Only a worker that holds some of its tasks may read them.
	job    Job
	tree   tree
	cycles int

	_       [cacheLine]byte
	pending atomic.Int64 // the root's count: tasks that are not known to be done
	_       [cacheLine]byte
}

type worker struct {
	tasks atomic.Uint64 // the next in the high half and the end in the low, or undealt
	awake atomic.Bool
	owed  int // cycles that it could have taken, had it been awake
	start func()
	_     [cacheLine]byte
	done  atomic.Int64 // of the tasks of its subtree
	_     [2 * cacheLine]byte
}

// undealt stands for all the tasks of a worker's subtree.
const undealt = math.MaxUint32

const (
	shareCycles = 4_000   // less work than this is not worth a barrier between two workers
	wakeCycles  = 200_000 // waking a helper costs a few percent of this
	idleTime    = 200 * time.Microsecond
	spins       = 4096 // between yields to other goroutines
)

// NewTeam returns a team of some workers, its caller among them.
func NewTeam(threads int) *Team {
	t := &Team{workers: make([]worker, threads)}
	for i := range t.workers {
		t.workers[i].start = func() { t.help(i) }
	}
	return t
}

// Sharers returns how many of some threads take part in a job.
func Sharers(threads, tasks, cycles int) int {
	return max(1, min(threads, tasks, cycles/(shareCycles/2)))
}

// Run returns when all the tasks, which cost about cycles together, are done.
func (t *Team) Run(j Job, tasks, cycles int) {
	workers := Sharers(len(t.workers), tasks, cycles)
	if workers == 1 {
		for task := range tasks {
			j.RunTask(0, task)
		}
		return
	}
	if t.dismissed.Load() {
		t.dismissed.Store(false)
	}
	t.job, t.tree, t.cycles = j, tree{workers, tasks}, cycles
	t.pending.Store(int64(tasks))
	t.deal(0)
	t.work(0)
	for i := 1; t.pending.Load() != 0; i++ {
		if i%spins == 0 {
			pause(i / spins)
			t.work(0) // tasks may have been dealt since to a helper that sleeps
		}
	}
}

// deal passes on the tasks of a worker's subtree, and leaves it its own.
func (t *Team) deal(owner int) {
	for child := range t.tree.children(owner) {
		w := &t.workers[child]
		if t.tree.isLeaf(child) || !w.awake.Load() {
			t.deal(child)
		} else {
			w.tasks.Store(undealt)
		}
		t.wake(w)
	}
	t.workers[owner].tasks.Store(uint64(t.tree.firstTask(owner))<<32 | uint64(t.tree.firstTask(owner+1)))
}

// report counts some of a worker's range as done. Whoever completes a subtree reports that to its parent.
func (t *Team) report(owner, tasks int) {
	for ; owner > 0; owner = parent(owner) {
		if all, done := t.tree.tasksUnder(owner), &t.workers[owner].done; tasks < all {
			if done.Add(int64(tasks)) < int64(all) {
				return
			}
			done.Store(0)
			tasks = all
		}
	}
	t.pending.Add(-int64(tasks))
}

// pause makes way for other goroutines and, after some rounds of waiting, for
// other programs: on a busy machine the worker awaited may be waiting for a core.
func pause(round int) {
	const patientRounds = 8
	runtime.Gosched()
	if round > patientRounds {
		yieldCore()
	}
}

// dismiss ends the helpers at once, since no job is expected soon.
func (t *Team) dismiss() { t.dismissed.Store(true) }

// wake starts a helper that sleeps, once it has missed enough work to pay for that.
func (t *Team) wake(w *worker) {
	if w.awake.Load() {
		return
	}
	if w.owed += t.cycles / t.tree.workers; w.owed < wakeCycles/2 {
		return
	}
	if w.owed = 0; w.awake.CompareAndSwap(false, true) {
		go w.start()
	}
}

func (w *worker) hasTasks() bool {
	tasks := w.tasks.Load()
	return uint32(tasks>>32) < uint32(tasks)
}

// claim takes a worker's first task, or for a thief its last.
func (t *Team) claim(owner int, thief bool) (task int, ok bool) {
	for w := &t.workers[owner]; ; {
		tasks := w.tasks.Load()
		next, end := uint32(tasks>>32), uint32(tasks)
		switch {
		case next >= end:
			return 0, false
		case tasks == undealt:
			if w.tasks.CompareAndSwap(undealt, 0) {
				t.deal(owner)
			}
		case thief && w.tasks.CompareAndSwap(tasks, tasks-1):
			return int(end - 1), true
		case !thief && w.tasks.CompareAndSwap(tasks, tasks+1<<32):
			return int(next), true
		}
	}
}

// work does a worker's own tasks, and then looks for others until the job ends.
func (t *Team) work(self int) {
	for i := range t.workers {
		owner, done := (self+i)%len(t.workers), 0
		for task, ok := t.claim(owner, i > 0); ok; task, ok = t.claim(owner, i > 0) {
			t.job.RunTask(self, task)
			done++
		}
		if done > 0 {
			t.report(owner, done)
		}
		if t.pending.Load() == 0 || t.workers[self].hasTasks() {
			return
		}
	}
}

func (t *Team) help(self int) {
	w := &t.workers[self]
	for idleRounds, lastBusy := 1, time.Now(); ; idleRounds++ {
		for range spins {
			if w.hasTasks() {
				t.work(self)
				idleRounds = 0
			}
		}
		if now := time.Now(); idleRounds == 0 || t.pending.Load() != 0 {
			lastBusy = now
		} else if now.Sub(lastBusy) > idleTime || t.dismissed.Load() {
			w.awake.Store(false)
			if !w.hasTasks() || !w.awake.CompareAndSwap(false, true) {
				return
			}
		}
		if idleRounds > 0 {
			pause(idleRounds)
		}
	}
}
