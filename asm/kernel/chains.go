package kernel

import (
	"slices"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// chains are separate sums of a tile's cells, which take the depths in turn. A
// tile of few cells would otherwise wait for each multiply-add before it could start the next.
type chains struct {
	*generator
	sums [][]cell // the first is the tile's own
}

// chainsFor returns how many chains keep the multipliers busy. Only a product that is small as a whole has several.
func (p product) chainsFor(set target.Set, size [4]int) int {
	const fewestTerms = 4 // in a chain, to pay for joining it
	if !set.Assembly || p.sequential || p.thirds > 0 || p.dot == vec.DotBF16 || p.depth[0] == 0 {
		return 1
	}
	inFlight, cells := int(set.MultiplyAddLatency*set.MultiplyAddsPerCycle), max(1, size[0]*size[1]*size[2]*set.Vectors(size[3]))
	return max(1, min(inFlight/cells, p.depthCount()/fewestTerms))
}

// startChains gives their first values to the cells, and to a copy of them for each further chain.
func (g *generator) startChains(p product, cells []cell, count int) chains {
	c := chains{generator: g, sums: [][]cell{cells}}
	for len(c.sums) < count {
		c.sums = append(c.sums, slices.Clone(cells))
	}
	for _, chain := range c.sums {
		for i := range chain {
			if p.start != nil {
				chain[i].value = p.start(chain[i].at)
			} else {
				chain[i].value = g.Const(0)
			}
		}
	}
	return c
}

func (c chains) accumulate(p product, group int, depth region) {
	if len(c.sums) == 1 {
		c.generator.accumulate(p, group, c.sums[0], depth)
		return
	}
	turn := 0
	depth.each(func(at point, _ [3]int) {
		c.generator.accumulate(p, 1, c.sums[turn%len(c.sums)], region{{at[0], 1}, {at[1], 1}, {at[2], 1}})
		turn++
	})
}

// join adds the chains in pairs, and leaves the totals in the tile's own cells.
func (c chains) join(add vec.Op) {
	for apart := 1; apart < len(c.sums); apart *= 2 {
		for first := 0; first+apart < len(c.sums); first += 2 * apart {
			for i, other := range c.sums[first+apart] {
				sum := &c.sums[first][i].value
				*sum = c.Do(add, *sum, other.value)
			}
		}
	}
}
