package kernel

import (
	"kiln/asm/target"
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

func (w WinogradGradient) pieces() pieces { return w.Tiling.allPieces(w.Window) }

// width returns the channels, and the filters, whose sums stay in L2.
func (w WinogradGradient) width(set target.Set) (channels, filters int) {
	filters = evenly(set.Vectors(w.Filters), 64/set.Lanes) * set.Lanes
	return evenly(set.Vectors(w.Channels), set.L2Words/w.Tiling.points()/w.pieces().count()/filters/set.Lanes) * set.Lanes, filters
}

// grain returns the filters that a part must hold a multiple of.
func (w WinogradGradient) grain(set target.Set) int {
	if w.Groups > 1 {
		return w.Filters
	}
	_, filters := w.width(set)
	return filters
}

func (w WinogradGradient) product(set target.Set, tiles, channels, filters int) product {
	p, in := product{depth: [3]int{1, 1, tiles}, slide: 2}, w.Tiling.inputLayout(set, w.Axes[0][0], w.Axes[1][0], channels)
	p.a.row, p.a.depth[2] = in.channels, in.tile
	p.b.depth[2], p.b.column = transformedLayout(set, w.Tiling, onePiece, filters).tile, 1
	return p
}

// Bind takes the input and the delta.
func (w WinogradGradient) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	w.In, w.Delta, w.Epilogue = inputs[0], inputs[1], e
	return w
}

// Traits implements Core.
func (w WinogradGradient) Traits() Traits {
	return Traits{Algorithm: w.Tiling.algorithm(w.Window), WholeBatch: !w.Accumulates, FetchesInputs: true}
}

// WeightUse implements Core.
func (w WinogradGradient) WeightUse(set target.Set) WeightUse {
	const passes = 8 // that clearing the sums and transforming them back are worth
	words := w.WeightGradient.WeightUse(set).Words
	return WeightUse{Words: words, Rows: w.Positions(w.Tiling.Outputs), TaskWords: passes * words}
}

// Split makes parts of whole blocks, unless each has a copy of the sums.
func (w WinogradGradient) Split(set target.Set, parts int) Schedule {
	if w.Accumulates {
		return w.WeightGradient.Split(set, parts)
	}
	channels, _ := w.width(set)
	filters := w.grain(set)
	blocks, rest := ceilDiv(w.Channels, channels), ceilDiv(parts, ceilDiv(w.Groups*w.Filters, filters))
	return Schedule{Parts: parts, ByChannel: true, Grid: [4]int{2: evenly(blocks, ceilDiv(blocks, rest)) * channels, 3: filters}}
}

// Cycles implements Core.
func (w WinogradGradient) Cycles(set target.Set, samples int) float64 {
	channels, filters := w.width(set)
	tiles, pieces := 0, w.pieces()
	w.subgrids(func(y, x Axis) { tiles += w.Tiling.count(whole([4]int{samples, y.Count, x.Count})) })
	pass := min(tiles, gradientTiles)
	channels = min(channels, w.Channels)
	if w.Tiling.Planar {
		pass = evenly(w.Axes[1][0].Count, planarColumns)
	}
	_, cycles := w.product(set, pass, channels, filters).bestTile(set, [4]int{len(pieces[0]), len(pieces[1]), channels, min(filters, w.Filters)})
	cycles *= w.Tiling.needed(whole([4]int{1, w.Axes[0][0].Count, w.Axes[1][0].Count}))
	vectors := w.Tiling.inputVectors(set, w.Axes[0][0], w.Axes[1][0], channels) + float64(set.Vectors(filters))
	cycles = cycles*float64(w.Tiling.products(pieces))/float64(pass*pieces.count()) + float64(w.Tiling.transformCycles()*vectors)
	cycles = float64(cycles*float64(tiles)) + float64(2*w.Tiling.transformCycles()*float64(pieces.count()*channels*set.Vectors(filters)))
	return cycles * float64(w.Groups*ceilDiv(w.Channels, channels)*ceilDiv(w.Filters, filters)) / float64(samples)
}

func (w WinogradGradient) generate(g *generator) {
	if w.phased() {
		w.In, w.Delta = w.In.inPhases(), w.Delta.inPhases()
	}
	channels, filters := w.width(g.Set)
	weights := whole([4]int{1, 1, w.Channels, g.width(w.Epilogue, w.Groups*w.Filters)})
	w.parts(g, weights, w.grain(g.Set), w.Tiling.Outputs, func(r, positions region) {
		g.eachGroup(w.Window, r, func(r region, start vec.Index) {
			g.blocks(r, [4]int{2: channels, 3: filters}, func(r region) { w.block(g, r, positions, start) })
		})
	})
}

// pointSums is the scratch that holds a block of the gradient at every point, piece after piece.
type pointSums struct {
	View
	block region
	start vec.Index // the first input channel of the block's group
	end   int
}

func (w WinogradGradient) block(g *generator, r, positions region, start vec.Index) {
	all := r
	all[2].size *= w.pieces().count()
	view, origin := g.weightScratch(0, w.Tiling, all)
	sums := pointSums{view, r, start, g.Padded(r[3].size) * view.Stride[3]}
	g.clear(g.at(view, point{}), sums.end)
	met := r // by the epilogue, which would otherwise wait for memory at every weight
	met[0].size, met[1].size = w.Axes[0][0].Taps, w.Axes[1][0].Taps
	g.Prefetching(g.streams(met, w.Epilogue.views()...), g.schedule.Microbatch, func() {
		w.subgrids(func(y, x Axis) { w.addImages(g, sums, y, x, positions) })
	})
	rows, columns := w.Tiling.axes()
	w.pieces().each(func(number int, y, x Axis) {
		g.transformWeights(floats, r, rows.weights.transposed()[:y.Taps], columns.weights.transposed()[:x.Taps], w.Tiling.Points(),
			func(p point) vec.Address { return g.at(view, p.plus(origin)).Plus(number * r[2].size * view.Stride[2]) },
			func(c cell) {
				c.at[0], c.at[1] = vec.At(y.FirstTap).Add(c.at[0], y.TapStep), vec.At(x.FirstTap).Add(c.at[1], x.TapStep)
				g.finish(w.Epilogue, []cell{c})
			})
	})
}

// addImages adds a subgrid's products to the sums. The positions are those of the first subgrid, and a later one may be shorter.
func (w WinogradGradient) addImages(g *generator, sums pointSums, y, x Axis, image region) {
	image[0].size, image[1].size, image[2].size = 1, min(image[1].size, y.Count), min(image[2].size, x.Count)
	g.samples(image, min(g.schedule.Microbatch, gradientTiles/w.Tiling.count(image)), func(images region) {
		size := w.Tiling.block(images, gradientTiles)
		g.blocks(images, size, func(block region) { w.addTiles(g, sums, y, x, block, ahead(block, images, size, 1)) })
	})
}

// addTiles adds the products of a block of positions to the sums, and fetches the next block.
func (w WinogradGradient) addTiles(g *generator, sums pointSums, y, x Axis, block, next region) {
	channels, filters := sums.block[2], sums.block[3]
	channels.first = channels.first.Add(sums.start, 1)
	rows, columns := w.Tiling.axes()
	block[3], next[3] = channels, channels
	in, streams := g.transformInput(sums.end, w.Tiling, w.In, y, x, block), g.inputStreams(w.In, y, x, next)

	block[3], next[3] = filters, filters
	deltas, delta := w.Delta.through(y, x), g.reserve(in.end, w.Tiling, onePiece, block)
	g.transformTiles(delta, w.Tiling, rows.output.transposed(), columns.output.transposed(), block, [2]int{}, deltas)

	p := w.product(g.Set, w.Tiling.count(block), channels.size, filters.size)
	g.Prefetching(append(streams, g.streams(next, deltas)...), 0, func() {
		g.eachPoint(w.Tiling, w.pieces(), block, func(i vec.Index, d demand) {
			p.depth, p.a.depth, p.b.depth = d.tiles.count, d.tiles.strides(in.tile), d.tiles.strides(delta.tile)
			p.a.base, p.b.base = in.base.Add(i, in.point), delta.base.Add(i, delta.point)
			g.multiply(p, whole([4]int{d.pieces[0], d.pieces[1], channels.size, filters.size}), func(cells []cell) {
				for _, c := range cells {
					piece := c.at[1].Add(c.at[0], len(w.pieces()[1]))
					g.addTo(g.at(sums.View, point{1: i, 2: c.at[2].Add(piece, channels.size), 3: c.at[3]}), c.value)
				}
			})
		})
	})
}
