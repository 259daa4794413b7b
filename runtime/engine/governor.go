package engine

import (
	"slices"
	"time"
)

// governor decides by the clock whether to share a short piece of work that is
// done over and over. What a meeting costs differs tenfold between machines,
// and on a virtual one from minute to minute. Results are the same either way.
type governor struct {
	alone bool
	turn  int
	times [2][trialTurns]time.Duration // of the usual way, and of the other
}

const (
	governedCycles = 4_000_000 // longer work is always worth sharing

	// A period starts with some turns of the usual way and then some of the other.
	trialTurns  = 16
	periodTurns = 4096
)

// run calls work, which costs about cycles, and tells it whether to share.
func (g *governor) run(cycles int, work func(share bool)) {
	way := g.turn / trialTurns
	g.turn = (g.turn + 1) % periodTurns
	if way > 1 || cycles == 0 || cycles > governedCycles {
		work(!g.alone)
		return
	}
	start := time.Now()
	work(g.alone == (way == 1))
	g.times[way][g.turn%trialTurns] = time.Since(start)
	if g.turn == 2*trialTurns {
		slices.Sort(g.times[0][:])
		slices.Sort(g.times[1][:])
		g.alone = g.alone != (g.times[1][trialTurns/2] < g.times[0][trialTurns/2])
	}
}
