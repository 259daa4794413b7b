package engine

import (
	"iter"
	"math/bits"
)

// tree is a binomial tree of the workers of a job. A worker's parent is its number without
// the lowest bit that is set, so each subtree is a run of workers, and has a run of tasks.
type tree struct{ workers, tasks int }

func parent(worker int) int { return worker & (worker - 1) }

// span returns how many workers a subtree would have, if the team were large enough.
func (t tree) span(worker int) int {
	if worker == 0 {
		return 1 << bits.Len(uint(t.workers-1))
	}
	return worker & -worker
}

// children yields those with the largest subtrees first.
func (t tree) children(worker int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for step := t.span(worker) / 2; step > 0; step /= 2 {
			if worker+step < t.workers && !yield(worker+step) {
				return
			}
		}
	}
}

func (t tree) isLeaf(worker int) bool { return t.span(worker) == 1 || worker == t.workers-1 }

func (t tree) firstTask(worker int) int { return min(worker, t.workers) * t.tasks / t.workers }

func (t tree) tasksUnder(worker int) int {
	return t.firstTask(worker+t.span(worker)) - t.firstTask(worker)
}
