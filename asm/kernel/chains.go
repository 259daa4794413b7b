package kernel

import (
	"math/bits"
	"slices"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// chains are separate sums of a tile's cells, which take the innermost depths in turn. A
// tile of few cells would otherwise wait for each multiply-add before it could start the next.
type chains struct {
	*generator
	sums [][]cell // the first is the tile's own
}

// chainsFor returns how many chains keep the multipliers busy on the vectors of one sample. It is a power of two.
func (p product) chainsFor(set target.Set, vectors int) int {
	const fewestTerms, registersEach = 4, 8 // of a chain: to pay for joining it, and to leave a batch a good tile
	if !set.Assembly || p.thirds > 0 || p.packing != nil {
		return 1
	}
	inFlight := int(set.MultiplyAddLatency * set.MultiplyAddsPerCycle)
	count := max(1, min(inFlight/vectors, p.depth[2]/fewestTerms, set.Registers/registersEach))
	return 1 << (bits.Len(uint(count)) - 1)
}

// startChains gives their first values to the cells, and to a copy of them for each further chain.
func (g *generator) startChains(p product, cells []cell) chains {
	c := chains{generator: g, sums: [][]cell{cells}}
	for len(c.sums) < p.chains {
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
	depth.each(func(at point, offset [3]int) {
		c.generator.accumulate(p, 1, c.sums[offset[2]%len(c.sums)], region{{at[0], 1}, {at[1], 1}, {at[2], 1}})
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
