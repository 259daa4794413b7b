package engine

import (
	"time"

	"kiln/runtime/order"
)

// Governor decides by the clock whether to share a short piece of work that is
// done over and over. What a barrier costs differs tenfold between machines,
// and on a virtual one from minute to minute. Results are the same either way.
type Governor struct {
	margin float64 // the fraction of the time that sharing must save
	alone  bool
	turn   int
	times  [2][trialTurns]time.Duration // of the usual way, and of the other
}

const (
	governedCycles = 4_000_000 // longer work is always worth sharing

	// A period starts with some turns of the usual way and then some of the other.
	trialTurns  = 16
	periodTurns = 4096
)

// Run calls work, which costs about cycles, and tells it whether to share.
func (g *Governor) Run(cycles int, work func(share bool)) {
	if cycles == 0 || cycles > governedCycles {
		work(true)
		return
	}
	way := g.turn / trialTurns
	g.turn = (g.turn + 1) % periodTurns
	if way > 1 {
		work(!g.alone)
		return
	}
	start := time.Now()
	work(g.alone == (way == 1))
	// Turns may differ in size, so each is scaled to the same one.
	g.times[way][g.turn%trialTurns] = time.Since(start) * governedCycles / time.Duration(cycles)
	if g.turn == 2*trialTurns {
		g.decide()
	}
}

func (g *Governor) decide() {
	shared, alone := order.Median(g.times[0][:]), order.Median(g.times[1][:])
	if g.alone {
		shared, alone = alone, shared
	}
	g.alone = float64(shared) > (1-g.margin)*float64(alone)
}
