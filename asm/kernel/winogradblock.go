package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// This is a Winograd's work on one block of tiles: it transforms the input, multiplies at each point, and transforms back.

// products is the state of one panel of filters of one block.
type products struct {
	Winograd
	*generator
	in      transformed
	product product
	image   region // the block
	tiles   int
	panel   span
}

func (m products) tileWords() int { return m.Padded(m.panel.size)*m.Tiling.points() + target.LineWords }

func (m products) end() int { return m.in.end + m.tiles*m.tileWords() }

// home returns where the product at a point goes. Those of one vector of a tile are together.
func (m products) home(tile, filter, point vec.Index) vec.Address {
	start := m.scratchAt(m.in.end, m.end()-m.in.end)
	return start.Add(tile, m.tileWords()).Add(filter.Add(m.panel.first, -1), m.Tiling.points()).Add(point, m.Lanes)
}

// forSubgrid returns the convolution with a subgrid's weights first.
func (w Winograd) forSubgrid(y, x Axis) Winograd {
	if w.Raw {
		w.Weights = w.Weights.tapsOf(y, x)
		return w
	}
	all := w.Tiling.allPieces(w.Window)
	w.Weights.Offset += (all.index(0, y)*len(all[1]) + all.index(1, x)) * w.Channels * w.Weights.Stride[2]
	return w
}

func (w Winograd) convolve(g *generator, y, x Axis, block region, channels span) {
	inputs := block
	inputs[3] = channels
	m := products{Winograd: w.forSubgrid(y, x), generator: g, image: block, tiles: w.Tiling.count(block)}
	m.in = g.transformInput(0, w.Tiling, w.In, y, x, inputs)
	m.product = w.product(g.Set, y, x)
	if w.Crossed {
		m.sumCrosses()
	}
	width := g.tileFor(m.product, [4]int{1, 1, m.tiles, block[3].size}).vectors * g.Lanes
	if w.FastInner {
		width = w.fastPanel(g.Set, m.tiles, block[3].size)
	}
	block.cut(g.Tiles, 3, width, func(panel region) {
		g.Prefetching(w.epilogueStreams(g, y, x, panel), 0, func() {
			m.panel = panel[3]
			switch {
			case w.inRegisters(g.Set, m.tiles):
				m.multiplyInRegisters(y, x)
			case w.Raw:
				m.multiplyRaw(y, x)
			default:
				m.multiplyTransformed(y, x)
			}
		})
		g.eachTile(w.Tiling, panel, func(tile region, number vec.Index) {
			g.Section("transform back and finish", func() { m.transformOutput(y, x, tile, number) })
		})
	})
}

func (w Winograd) epilogueStreams(g *generator, y, x Axis, block region) []vec.Stream {
	for axis, n := range w.pooled {
		if s := block[1+axis]; n > 1 {
			block[1+axis] = span{s.first.Over(n), s.size / n}
		}
	}
	return g.streams(block, w.Epilogue.viewsThrough(y, x)...)
}

// fastPanel returns how many filters share one packing of a point's rows. The products of all of them wait in L2.
func (w Winograd) fastPanel(set target.Set, tiles, filters int) int {
	const fewest = 64
	most := max(fewest, set.L2Words/(tiles*w.Tiling.points()))
	return evenly(set.Vectors(filters), most/set.Lanes) * set.Lanes
}

func (m products) multiplyTransformed(y, x Axis) {
	m.eachProduct(m.generator, y, x, m.image, func(i vec.Index, p product, tiles tileBox) {
		if m.Weights.Far {
			p.stream = m.Weights.Stride[1] // the next point's
		}
		p.packing = nil
		if m.FastInner && p.depthCount() > 0 {
			p.packing = &packing{factors: m.at(m.Factors, point{1: i}), scratch: m.Padded(m.end())}
		}
		if m.Crossed {
			p.crosses = operand{base: m.crossesAt(i), row: tiles.strides(1)}
		}
		m.multiplyPoint(p, tiles, i, vec.Index{})
	})
}

// multiplyPoint makes some tiles' products at a point, from a channel on.
func (m products) multiplyPoint(p product, tiles tileBox, point, channel vec.Index) {
	p.a.base, p.a.row = m.in.base.Add(point, m.in.point).Add(channel, 1), tiles.strides(m.in.tile)
	rows := whole([4]int{tiles.count[0], tiles.count[1], tiles.count[2]})
	rows[3] = m.panel
	m.multiply(p, rows, func(cells []cell) {
		for _, c := range cells {
			m.Store(m.home(tiles.number(c.at), c.at[3], point), c.value)
		}
	})
}

func (m products) transformOutput(y, x Axis, tile region, number vec.Index) {
	rows, columns := m.Tiling.axes()
	size, cells := m.Tiling.Points(), m.cells(tile)
	m.transformIn(m.Tiling.sums(), rows.output[:tile[1].size], columns.output[:tile[2].size], size[0], size[1],
		func(i, j int) vec.Value { return m.Load(m.home(number, tile[3].first, vec.At(i*size[1]+j))) },
		func(i int, row []vec.Value) {
			for j, v := range row {
				c := &cells[i*len(row)+j]
				c.at[1], c.at[2], c.value = y.output(c.at[1]), x.output(c.at[2]), v
			}
		})
	if m.Tiling.Whole {
		m.divideOddFactor(m.Tiling, cells)
	}
	if m.pooled != [2]int{} {
		cells = m.blockMaxima(m.generator, cells, m.pooled)
	}
	m.finish(m.Epilogue, cells)
}
