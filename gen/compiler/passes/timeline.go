package passes

import (
	"slices"
	"sort"
)

// interval is a range of words, or of positions in the order of execution.
type interval struct{ first, last int }

func (a interval) overlaps(b interval) bool { return a.first <= b.last && b.first <= a.last }

func (a interval) covers(b interval) bool { return a.first <= b.first && b.last <= a.last }

func (a interval) join(b interval) interval {
	return interval{min(a.first, b.first), max(a.last, b.last)}
}

// runs is a set of words, as intervals in order, no two of which touch.
type runs []interval

// from returns the position of the first run that reaches a word, or lies beyond it.
func (r runs) from(word int) int {
	return sort.Search(len(r), func(i int) bool { return r[i].last >= word })
}

func (r runs) with(words interval) runs {
	start := r.from(words.first - 1)
	end := start
	for ; end < len(r) && r[end].first <= words.last+1; end++ {
		words = words.join(r[end])
	}
	return slices.Replace(r, start, end, words)
}

// gap returns the lowest offset, from a given one on, at which some words are free.
func (r runs) gap(offset, size int) int {
	for i := r.from(offset); i < len(r) && r[i].first < offset+size; i++ {
		offset = r[i].last + 1
	}
	return offset
}

// timeline records which words are in use when. It is a segment tree over time,
// so that finding room does not take a look at every tensor.
type timeline struct {
	time                interval
	throughout, anytime runs // throughout lacks what a larger span of time records
	halves              *[2]timeline
}

// take reserves the lowest words that are free for a time, and returns their offset.
func (t *timeline) take(size int, life interval) (offset int) {
	busy := t.busy(nil, life)
	for tried := -1; tried != offset; {
		tried = offset
		for _, r := range busy {
			offset = r.gap(offset, size)
		}
	}
	t.record(interval{offset, offset + size - 1}, life)
	return offset
}

// busy appends sets that together hold the words in use at any moment of a life.
func (t *timeline) busy(sets []runs, life interval) []runs {
	switch {
	case !life.overlaps(t.time):
		return sets
	case life.covers(t.time):
		return append(sets, t.anytime)
	case t.halves == nil:
		return append(sets, t.throughout)
	}
	return t.halves[1].busy(t.halves[0].busy(append(sets, t.throughout), life), life)
}

func (t *timeline) record(words, life interval) {
	if !life.overlaps(t.time) {
		return
	}
	t.anytime = t.anytime.with(words)
	if life.covers(t.time) {
		t.throughout = t.throughout.with(words)
		return
	}
	if t.halves == nil {
		middle := (t.time.first + t.time.last) / 2
		t.halves = &[2]timeline{{time: interval{t.time.first, middle}}, {time: interval{middle + 1, t.time.last}}}
	}
	t.halves[0].record(words, life)
	t.halves[1].record(words, life)
}
