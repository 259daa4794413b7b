package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// PooledConv is a direct convolution whose Result is the largest of each 2x2 block
// of its own, so that the whole image is never stored. It has one subgrid and one group.
type PooledConv struct{ Conv }

// Bind takes the input and the weights.
func (c PooledConv) Bind(space [4]int, inputs []View, e Epilogue) Core {
	c.Conv = c.Conv.Bind(space, inputs, e).(Conv)
	return c
}

// Traits implements Core.
func (c PooledConv) Traits() Traits { return Traits{Algorithm: c.Conv.Traits().Algorithm, Sliding: c} }

// WeightUse implements Core.
func (c PooledConv) WeightUse(set target.Set) WeightUse { return c.Conv.WeightUse(set) }

// Split implements Core.
func (c PooledConv) Split(set target.Set, parts int) Schedule { return c.Conv.Split(set, parts) }

// Cycles implements Core.
func (c PooledConv) Cycles(set target.Set, microbatch int) float64 {
	size := [4]int{microbatch, c.Axes[0][0].Count, c.Axes[1][0].Count, c.Filters}
	_, cycles := c.blockProduct().bestTile(set, size)
	return (cycles + float64(vectorsIn(set, size))) / float64(microbatch)
}

// Slide implements Sliding.
func (c PooledConv) Slide() (origin, stride, span int) { return c.slideByRows(2) }

// slideByRows is Slide for windows that make some rows of outputs each.
func (c Conv) slideByRows(rows int) (origin, stride, span int) {
	origin, stride, span = c.Slide()
	return origin, rows * stride, span + (rows-1)*stride
}

// Band implements Sliding.
func (c PooledConv) Band(outputs, inputs int, padding [2]int) Core {
	return PooledConv{c.Conv.Band(2*outputs, inputs, padding).(Conv)}
}

func (c PooledConv) blockProduct() product {
	p := c.product(c.Axes[0][0], c.Axes[1][0])
	p.evenTiles = true
	return p
}

func (c PooledConv) generate(g *generator) {
	y, x, p := c.Axes[0][0], c.Axes[1][0], c.blockProduct()
	p.a.base, p.b.base = g.at(c.In, point{1: vec.At(y.Origin), 2: vec.At(x.Origin)}), g.at(c.Weights, point{})
	space := whole([4]int{1: y.Count / 2, 2: x.Count / 2, 3: g.width(c.Epilogue, c.Filters)})
	g.parts(space, [4]int{1, 1, 4, g.filterGrain(c.Window)}, func(r region) {
		g.samples(r, g.schedule.Microbatch, func(r region) {
			rows, columns := g.band(r, 4*r[0].size*c.Channels*y.Stride*x.Stride)
			g.blocks(r, [4]int{1: rows, 2: columns}, func(r region) {
				for _, axis := range []int{1, 2} {
					r[axis] = span{r[axis].first.Times(2), 2 * r[axis].size}
				}
				g.multiply(p, r, func(cells []cell) { g.finish(c.Epilogue, c.blockMaxima(g, cells, [2]int{2, 2})) })
			})
		})
	})
}

// blockMaxima returns a cell for each block of a tile.
func (c Conv) blockMaxima(g *generator, cells []cell, block [2]int) (maxima []cell) {
	include := g.updateMax
	if (product{dot: c.Dot}).exact() {
		include = func(total, x vec.Value) { g.Update(total, vec.MaxInt, total, x) }
	}
	values := map[point]vec.Value{}
	for _, c := range cells {
		values[c.at] = c.value
	}
	for _, c := range cells {
		if c.at[1].Const%block[0] != 0 || c.at[2].Const%block[1] != 0 {
			continue
		}
		for i := 1; i < block[0]*block[1]; i++ {
			include(c.value, values[c.at.plus(point{1: vec.At(i / block[1]), 2: vec.At(i % block[1])})])
		}
		c.at[1], c.at[2] = c.at[1].Over(block[0]), c.at[2].Over(block[1])
		maxima = append(maxima, c)
	}
	return maxima
}
