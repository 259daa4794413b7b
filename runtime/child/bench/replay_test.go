package bench

import (
	"slices"
	"testing"
)

func TestReplay(t *testing.T) {
	const (
		costly        = 1 << 30
		barrier, look = 1, 0.25
	)
	even, uneven := job{[]float64{4, 4, 4, 4}, costly}, job{[]float64{2, 1, 1, 0.5}, costly}
	for _, c := range []struct {
		name  string
		job   job
		cores int
		want  float64
	}{
		{"one core has no barrier", even, 1, 16},
		{"two share evenly", even, 2, 8 + barrier},
		{"cores without a task take no part", even, 64, 4 + 2*barrier},
		{"a thief pays to look, and to take", uneven, 2, 1.5 + 2*look + 1 + barrier},
		{"the engine keeps a cheap job to one core", job{even.tasks, 100}, 4, 16},
		{"a barrier is paid even where it loses", job{[]float64{0.25, 0.25}, costly}, 2, 0.25 + barrier},
		{"each doubling adds a level", job{slices.Repeat([]float64{1}, 64), costly}, 64, 1 + 6*barrier},
	} {
		const serial = 10
		if got := (schedule{[]job{c.job}, serial}).replay(c.cores, barrier); got != serial+c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, serial+c.want)
		}
	}
}
