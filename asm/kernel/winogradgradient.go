package kernel

import (
	"kiln/asm/isa"
	"kiln/asm/vec"
)

// WinogradGradient is a WeightGradient with fewer multiplications, on the
// windows that Winograd takes. For a block of channels and filters it sums the
// products of transformed inputs and deltas over all tiles, and transforms back once.
type WinogradGradient struct {
	WeightGradient
	Tiling Tiling
}

// gradientTiles is how many tiles are multiplied in one pass over the sums.
const gradientTiles = 32

// width returns the channels, and the filters, whose sums stay in L2.
func (w WinogradGradient) width(set isa.Set) (channels, filters int) {
	filters = evenly(set.Vectors(w.Filters), 64/set.Lanes) * set.Lanes
	return evenly(set.Vectors(w.Channels), L2Words/w.Tiling.points()/filters/set.Lanes) * set.Lanes, filters
}

func (w WinogradGradient) product(set isa.Set, tiles, channels, filters int) product {
	p := product{depth: [3]int{1, 1, tiles}}
	p.a.row[2], p.a.depth[2] = 1, transformedLayout(set, w.Tiling, channels).tile
	p.b.depth[2], p.b.column = transformedLayout(set, w.Tiling, filters).tile, 1
	return p
}

// Cycles estimates the arithmetic for one sample, when a call takes the given number.
func (w WinogradGradient) Cycles(set isa.Set, samples int) float64 {
	channels, filters := w.width(set)
	tiles := 0
	w.phases(func(y, x Axis) { tiles += w.Tiling.count(whole([4]int{samples, y.Count, x.Count})) })
	pass := min(tiles, gradientTiles)
	_, cycles := w.product(set, pass, channels, filters).bestTile(set, [4]int{1, 1, min(channels, w.Channels), filters})
	cycles = cycles*float64(w.Tiling.points())/float64(pass) + w.Tiling.transformCycles()*float64(set.Vectors(channels+filters))
	cycles = cycles*float64(tiles) + 2*w.Tiling.transformCycles()*float64(channels*set.Vectors(filters))
	return cycles * float64(ceilDiv(w.Channels, channels)*ceilDiv(w.Filters, filters)) / float64(samples)
}

func (w WinogradGradient) generate(g *generator) {
	channels, filters := w.width(g.Set)
	g.schedule.ByChannel = true
	g.parts(whole([4]int{1, 1, w.Channels, g.Padded(w.Filters)}), [4]int{3: filters}, func(r region) {
		g.blocks(r, [4]int{2: channels, 3: filters}, func(r region) { w.block(g, r) })
	})
}

func (w WinogradGradient) block(g *generator, r region) {
	points := w.Tiling.points()
	sums, origin := g.weightScratch(0, w.Tiling, r)
	words := r[3].size * sums.Stride[3]
	g.clear(g.at(sums, point{}), words)
	rows, columns := w.Tiling.axes()
	w.phases(func(y, x Axis) {
		image := whole([4]int{1, y.Count, x.Count})
		g.samples(image, min(g.schedule.Pool, gradientTiles/w.Tiling.count(image)), func(images region) {
			size := w.Tiling.block(images, gradientTiles)
			g.blocks(images, size, func(block region) {
				next := ahead(block, images, size, 1)
				next[3] = r[2]
				streams := g.inputStreams(w.In, y, x, next)
				next[3] = r[3]
				streams = append(streams, g.streams(next, w.Delta.through(y, x))...)
				block[3] = span{r[2].first, g.Padded(r[2].size)}
				in := g.transformInput(words, w.Tiling, w.In, y, x, block)
				block[3] = r[3]
				delta := g.reserve(in.end, w.Tiling, block)
				g.transformTiles(delta, w.Tiling, rows.output.transposed(), columns.output.transposed(), block, [2]int{}, func(p point) vec.Address {
					return g.at(w.Delta, point{p[0], y.output(p[1]), x.output(p[2]), p[3]})
				})
				p := w.product(g.Set, w.Tiling.count(block), r[2].size, r[3].size)
				g.Prefetching(streams, 0, func() {
					g.Loop(points, func(i vec.Index) {
						p.a.base, p.b.base = in.base.Add(i, in.point), delta.base.Add(i, delta.point)
						g.multiply(p, whole(r.size()), func(cells []cell) {
							for _, c := range cells {
								g.addTo(g.at(sums, point{1: i, 2: c.at[2], 3: c.at[3]}), c.value)
							}
						})
					})
				})
			})
		})
	})
	g.transformWeights(r, rows.weights.transposed(), columns.weights.transposed(),
		func(p point) vec.Address { return g.at(sums, p.plus(origin)) },
		func(c cell) { g.finish(w.Ending, []cell{c}) })
}
