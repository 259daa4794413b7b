package kernel

import (
	"kiln/asm/isa"
	"kiln/asm/vec"
)

// Winograd is a Conv with fewer multiplications. It takes one group, phases
// whose stride equals their dilation, and the weights of a WinogradWeights.
//
// A block of tiles is transformed, multiplied and transformed back while it is in cache.
type Winograd struct {
	Conv
	Tiling Tiling
	// Raw says that the weights are as Conv takes them, and are transformed as
	// they are used. That is less to fetch, where they come from memory.
	Raw bool
}

func (w Winograd) product(set isa.Set) product {
	p := product{depth: [3]int{1, 1, w.Channels}}
	p.a.row[2], p.a.depth[2] = transformedLayout(set, w.Tiling, w.Channels).tile, 1
	p.b.depth[2], p.b.column = w.Weights.Stride[2], w.Weights.Stride[3]
	if w.Raw {
		p.depth[2] = evenly(w.Channels, rawChannels)
	}
	return p
}

// rawChannels is how many channels' weights are transformed at a time.
const rawChannels = 32

// streams reports whether the weights for some filters are too many for L2.
func (w Winograd) streams(filters int) bool { return w.Tiling.points()*w.Channels*filters > L2Words }

// block takes few tiles, to stay near L1, unless more must share each pass over the weights.
func (w Winograd) block(set isa.Set, r region) [4]int {
	words := transformedLayout(set, w.Tiling, w.Channels).tile
	if w.streams(w.Filters) {
		return w.Tiling.block(r, max(32, L2Words/words))
	}
	return w.Tiling.block(r, max(16, min(32, L1Words/words)))
}

// Cycles estimates the arithmetic for one sample, when pool of them are taken together.
func (w Winograd) Cycles(set isa.Set, pool int) (total float64) {
	w.phases(func(y, x Axis) {
		image := whole([4]int{pool, y.Count, x.Count})
		size := w.block(set, image)
		tiles := w.Tiling.count(whole([4]int{pool, size[1], size[2]}))
		_, cycles := w.product(set).bestTile(set, [4]int{1, 1, tiles, w.Filters})
		cycles *= float64(w.Tiling.points())
		if w.Raw {
			cycles = cycles*float64(w.Channels)/float64(w.product(set).depth[2]) + w.Tiling.transformCycles()*float64(w.Channels*set.Vectors(w.Filters))
		}
		cycles = cycles/float64(tiles) + w.Tiling.transformCycles()*float64(set.Vectors(w.Channels)+set.Vectors(w.Filters))
		total += cycles * float64(w.Tiling.count(image))
	})
	return total / float64(pool)
}

func (w Winograd) generate(g *generator) {
	filters := g.width(w.Ending, w.Filters)
	w.phases(func(y, x Axis) {
		grain := [4]int{1, w.Tiling.Outputs[0], 8 * w.Tiling.Outputs[1], g.filterGrain(w.Window)}
		g.parts(whole([4]int{0, y.Count, x.Count, filters}), grain, func(r region) {
			g.samples(r, g.schedule.Pool, func(r region) {
				g.blocks(r, w.block(g.Set, r), func(block region) { w.convolve(g, y, x, block) })
			})
		})
	})
}

func (w Winograd) convolve(g *generator, y, x Axis, block region) {
	inputs := block
	inputs[3] = span{size: g.Padded(w.Channels)}
	in := g.transformInput(0, w.Tiling, w.In, y, x, inputs)
	tiles, points := w.Tiling.count(block), w.Tiling.points()
	p := w.product(g.Set)
	if w.streams(w.Filters) && !w.Raw {
		p.stream = w.Weights.Stride[1] // the next point's
	}
	t, _ := p.bestTile(g.Set, [4]int{1, 1, tiles, block[3].size})
	rows, columns := w.Tiling.axes()
	block.cut(g.Tiles, 3, t.vectors*g.Lanes, func(panel region) {
		tileWords := t.vectors*g.Lanes*points + LineWords
		products := g.scratchAt(in.end, tiles*tileWords)
		home := func(tile, filter vec.Index) vec.Address {
			return products.Add(tile, tileWords).Add(filter.Add(panel[3].first, -1), points)
		}
		multiply := func(channels span, weights View, origin point, put func(vec.Address, vec.Value)) {
			p.depth[2], p.b.depth[2], p.b.column = channels.size, weights.Stride[2], weights.Stride[3]
			g.Loop(points, func(i vec.Index) {
				origin[1] = i
				if w.Raw {
					w.prefetchTaps(g, region{2: {channels.first.Plus(channels.size), channels.size}, 3: panel[3]}, i)
				}
				p.a.base, p.b.base = in.base.Add(i, in.point).Add(channels.first, 1), g.at(weights, origin)
				g.multiplyWith(t, p, region{{size: 1}, {size: 1}, {size: tiles}, panel[3]}, func(cells []cell) {
					for _, c := range cells {
						put(home(c.at[2], c.at[3]).Add(i, g.Lanes), c.value)
					}
				})
			})
		}
		if w.Raw {
			g.clear(products, tiles*tileWords)
			region{2: {size: w.Channels}, 3: panel[3]}.cut(g.Tiles, 2, evenly(w.Channels, rawChannels), func(r region) {
				some, origin := g.weightScratch(in.end+tiles*tileWords, w.Tiling, r)
				g.transformWeights(r, rows.weights, columns.weights,
					func(p point) vec.Address { return g.at(w.Weights, p) },
					func(c cell) { g.Store(g.at(some, c.at.plus(origin)), c.value) })
				multiply(r[2], some, point{3: origin[3]}, g.addTo)
			})
		} else {
			multiply(span{size: w.Channels}, w.Weights, point{}, g.Store)
		}
		g.eachTile(w.Tiling, panel, func(tile region, number vec.Index) {
			from, size := home(number, tile[3].first), w.Tiling.Points()
			cells := g.cells(tile)
			g.transform(rows.output[:tile[1].size], columns.output[:tile[2].size], size[0], size[1],
				func(i, j int) vec.Value { return g.Load(from.Plus((i*size[1] + j) * g.Lanes)) },
				func(i int, row []vec.Value) {
					for j, v := range row {
						c := &cells[i*len(row)+j]
						c.at[1], c.at[2], c.value = y.output(c.at[1]), x.output(c.at[2]), v
					}
				})
			g.finish(w.Ending, cells)
		})
	})
}

// prefetchTaps fetches one point's share of the raw weights of some channels and filters.
func (w Winograd) prefetchTaps(g *generator, r region, share vec.Index) {
	perLine := LineWords / g.Lanes
	lines := ceilDiv(r[2].size, w.Tiling.points()*perLine)
	for _, c := range g.cells(region{{size: w.Tiling.Taps[0]}, {size: w.Tiling.Taps[1]}, {r[2].first.Add(share, lines*perLine), 1}, r[3]}) {
		for line := range lines {
			g.Prefetch(g.at(w.Weights, c.at).Plus(line * LineWords))
		}
	}
}
