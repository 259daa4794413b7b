package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// Peak does nothing but independent multiply-adds, to measure how fast they
// can go. It needs one vector of memory.
type Peak struct{}

const peakSums, peakTurns = 12, 10_000

// Operations returns the floating-point operations of one call.
func (Peak) Operations(set target.Set) int { return 2 * peakSums * peakTurns * set.Lanes }

func (Peak) generate(g *generator) {
	memory := g.scratchAt(0, g.Lanes)
	factor, sums := g.Load(memory), make([]vec.Value, peakSums)
	for i := range sums {
		sums[i] = g.Const(float64(i))
	}
	g.Loop(peakTurns, func(vec.Index) {
		for _, sum := range sums {
			g.Update(sum, vec.MulAdd, sum, factor, factor)
		}
	})
	for _, sum := range sums {
		g.addTo(memory, sum)
	}
}
