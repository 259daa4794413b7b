package engine

import (
	"math"
	"runtime"
	"sync/atomic"
	"time"
)

// Job is a number of tasks that may run in any order.
type Job interface {
	// RunTask is told which task the worker will take next, or this one again if it has no more of its own.
	RunTask(worker, task, next int)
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
	_         [cacheLine]byte
	pending   atomic.Int64 // the root's count: tasks that are not known to be done
	_         [cacheLine]byte
}

type worker struct {
	tasks atomic.Uint64 // the next in the high half and the end in the low, or undealt
	// Only a worker that holds some of those tasks may read this. It shares their
	// cache line, so that a helper learns all that it needs in one trip.
	assignment
	awake atomic.Bool
	owed  int // cycles that it could have taken, had it been awake
	start func()
	done  atomic.Int64           // of the tasks of its subtree
	_     [3*cacheLine - 16]byte // makes four lines in all
}

// assignment is a job, and how it is shared.
type assignment struct {
	job    Job
	tree   tree
	cycles int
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
			j.RunTask(0, task, min(task+1, tasks-1))
		}
		return
	}
	if t.dismissed.Load() {
		t.dismissed.Store(false)
	}
	t.deal(0, assignment{j, tree{workers, tasks}, cycles})
	t.pending.Add(int64(tasks)) // only now, so that the helpers need not wait for it
	t.work(0)
	for i := 1; t.pending.Load() != 0; i++ {
		if i%spins == 0 {
			pause(i / spins)
			t.work(0) // tasks may have been dealt since to a helper that sleeps
		}
	}
}

// deal passes on the tasks of a worker's subtree, and leaves it its own.
func (t *Team) deal(owner int, a assignment) {
	for child := range a.tree.children(owner) {
		w := &t.workers[child]
		if a.tree.isLeaf(child) || !w.awake.Load() {
			t.deal(child, a)
		} else {
			w.post(a, undealt)
		}
		w.wake(a.cycles / a.tree.workers)
	}
	t.workers[owner].post(a, uint64(a.tree.firstTask(owner))<<32|uint64(a.tree.firstTask(owner+1)))
}

func (w *worker) post(a assignment, tasks uint64) {
	w.assignment = a
	w.tasks.Store(tasks)
}

// report counts some of a worker's range as done. Whoever completes a subtree reports that to its parent.
func (t *Team) report(owner, tasks int) {
	for tree := t.workers[owner].tree; owner > 0; owner = parent(owner) {
		if all, done := tree.tasksUnder(owner), &t.workers[owner].done; tasks < all {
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
func (w *worker) wake(cycles int) {
	if w.awake.Load() {
		return
	}
	if w.owed += cycles; w.owed < wakeCycles/2 {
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
				t.deal(owner, w.assignment)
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
			next := task
			if owner == self && t.workers[self].hasTasks() {
				next++
			}
			t.workers[owner].job.RunTask(self, task, next)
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
