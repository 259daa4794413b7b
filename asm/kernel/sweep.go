package kernel

import "kiln/asm/vec"

// Sweep does nothing but go through memory in order, to measure how fast a cache
// can deliver it. Each of its samples is SweepWords of its one argument.
type Sweep struct {
	Rewrites bool // it stores to each vector that it reads
}

// SweepWords is a small page.
const SweepWords = 1024

func (s Sweep) generate(g *generator) {
	memory, sums := g.Pointer(Argument(0)), make([]vec.Value, 8)
	for i := range sums {
		sums[i] = g.Const(0)
	}
	g.Samples([]int{1}, func(sample vec.Index, _ int) {
		g.Tiles(SweepWords, len(sums)*g.Lanes, func(first vec.Index, _ int) {
			for i, sum := range sums {
				at := memory.Add(sample, SweepWords).Add(first, 1).Plus(i * g.Lanes)
				g.Update(sum, vec.Add, sum, g.Load(at))
				if s.Rewrites {
					g.Store(at, sum)
				}
			}
		})
	})
	for _, sum := range sums {
		g.addTo(memory, sum)
	}
}
