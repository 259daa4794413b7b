package kernel

import (
	"cmp"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// Winograd is a Conv with fewer multiplications. It takes subgrids
// that can be cut into pieces, and the weights of a WinogradWeights.
//
// A block of tiles is transformed, multiplied and transformed back while it is in cache.
type Winograd struct {
	Conv
	Tiling Tiling
	// Raw says that the weights are as Conv takes them, and are transformed as
	// they are used. That is less to fetch, where they come from memory.
	// The window must be one piece.
	Raw bool
	// Crossed has a whole tiling take the fast inner product, with the Result of a CrossedWeights. The window must be one piece.
	Crossed bool
	pooled  [2]int // the Block of a PooledWinograd
}

func (w Winograd) product(set target.Set, y, x Axis) product {
	pieces, in := w.Tiling.pieces(y, x).size(), w.Tiling.inputLayout(set, y, x, w.Channels)
	p := product{depth: [3]int{pieces[0], pieces[1], w.Channels}, slide: 1, dot: w.Dot}
	p.a.row[2], p.a.depth = in.tile, in.channels
	piece := w.Channels * w.Weights.Stride[2]
	p.b.depth, p.b.column = [3]int{len(w.Tiling.allPieces(w.Window)[1]) * piece, piece, w.Weights.Stride[2]}, w.Weights.Stride[3]
	if w.Raw {
		p.depth[2] = evenly(w.Channels, rawChannels)
	}
	// A wide layer gains nothing by another order, in which its bits would depend on the tiles in a block.
	p.sequential = w.Raw || !w.Tiling.Planar && w.Filters%set.Lanes == 0 && w.Filters >= 4*set.Lanes
	if w.FastInner {
		p.packing = &packing{}
	}
	if w.Crossed {
		return p.inThirds()
	}
	return p
}

// eachProduct calls body with each point of a subgrid, and its product with the transformed weights.
func (w Winograd) eachProduct(g *generator, y, x Axis, block region, body func(point vec.Index, p product, tiles tileBox)) {
	p := w.product(g.Set, y, x)
	g.eachPoint(w.Tiling, w.Tiling.pieces(y, x), block, func(i vec.Index, d demand) {
		if p.b.base = g.at(w.Weights, point{1: i}); !w.Crossed {
			p.depth = [3]int{d.pieces[0], d.pieces[1], w.Channels}
		}
		if d.pieces[0] == 0 {
			p.depth = noDepth
		}
		body(i, p, d.tiles)
	})
}

// block takes few tiles, to stay near L1, unless more must share each pass over the weights.
func (w Winograd) block(set target.Set, p pieces, r region) [4]int {
	words := transformedLayout(set, w.Tiling, p.size(), w.Channels).tile
	if w.Tiling.products(p)*w.Channels*w.Filters > set.L2Words {
		return w.Tiling.block(r, max(32, set.L2Words/words))
	}
	return w.Tiling.block(r, max(16, min(32, set.L1Words/words)))
}

// Bind takes what a Conv does.
func (w Winograd) Bind(space [4]int, inputs []View, e Epilogue) Core {
	w.Conv, w.Tiling.unscaled = w.Conv.Bind(space, inputs, e).(Conv), w.Raw
	return w
}

// Traits implements Core.
func (w Winograd) Traits() Traits {
	t := Traits{Algorithm: w.Tiling.algorithm(w.Window), BandRows: w.Tiling.Outputs[0], FetchesInputs: true}
	switch {
	case w.Raw:
		t.Algorithm += ", transforming weights"
	case w.FastInner || w.Crossed:
		t.Algorithm += ", " + fastInnerName
	}
	if w.Conv.Traits().Sliding != nil && !w.Raw {
		t.Sliding = w
	}
	if w.OneMatrix() {
		t.Grain = w.Tiling.Outputs
	}
	return t
}

// Band implements Sliding.
func (w Winograd) Band(outputs, inputs int, padding [2]int) Core {
	w.Conv = w.Conv.Band(outputs, inputs, padding).(Conv)
	return w
}

// WeightUse implements Core.
func (w Winograd) WeightUse(set target.Set) WeightUse {
	words := w.Weights.panelWords(set, w.Groups*w.Filters)
	return WeightUse{Words: words, Rows: w.Positions(w.Tiling.Outputs), TaskWords: words, Divisible: w.Groups > 1 || w.Filters >= 2*filtersPerTransform}
}

// Split cuts by filters only if the image is small, since each such part transforms all the input.
func (w Winograd) Split(_ target.Set, parts int) Schedule {
	if w.Groups >= parts && w.Groups > 1 {
		return Schedule{Parts: parts, ByChannel: true}
	}
	if tiles := w.Positions(w.Tiling.Outputs); tiles >= 2*rowsPerPart {
		return Schedule{Parts: min(parts, tiles/rowsPerPart)}
	}
	return Schedule{Parts: min(parts, max(2, w.Groups, w.Filters/filtersPerTransform)), ByChannel: true}
}

// filtersPerTransform pay for a part's own transform of the input.
const filtersPerTransform = 128

// Cycles implements Core.
func (w Winograd) Cycles(set target.Set, microbatch int) (total float64) {
	w.subgrids(func(y, x Axis) {
		image, pieces := whole([4]int{microbatch, y.Count, x.Count}), w.Tiling.pieces(y, x)
		size, p := w.block(set, pieces, image), w.product(set, y, x)
		block := whole([4]int{cmp.Or(size[0], microbatch), size[1], size[2]})
		tiles := w.Tiling.count(block)
		panel := w.Filters
		if w.FastInner {
			panel = w.fastPanel(set, tiles, panel)
		}
		cycles := p.estimate(set, [4]int{1, 1, tiles, panel}) * float64(ceilDiv(w.Filters, panel))
		cycles *= float64(w.Tiling.products(pieces)) / float64(pieces.count())
		if w.inRegisters(set, tiles) {
			cycles = 0.8 * float64(w.Tiling.points()*tiles*w.Channels*set.Vectors(w.Filters))
		} else if w.Raw {
			cycles = cycles*float64(w.Channels)/float64(p.depth[2]) + float64(w.Tiling.transformCycles()*float64(w.Channels*set.Vectors(w.Filters)))
		}
		if w.Crossed {
			cycles += float64(w.Tiling.points() * tiles * (2 + set.Vectors(w.Channels)))
		}
		cycles = float64(cycles * w.Tiling.needed(block))
		if words := w.Weights.panelWords(set, w.Filters); !w.Raw && words > set.L2Words { // each block fetches them again
			cycles += float64(words / (4 * set.MemoryWordsPerCycle))
		}
		vectors := w.Tiling.inputVectors(set, y, x, w.Channels) + float64(set.Vectors(w.Filters))
		cycles = cycles/float64(tiles) + float64(w.Tiling.transformCycles()*vectors)
		total += float64(cycles * float64(w.Groups*w.Tiling.count(image)))
	})
	return total / float64(microbatch)
}

func (w Winograd) generate(g *generator) {
	if w.phased() {
		w.In, w.Epilogue = w.In.inPhases(), w.Epilogue.inPhases()
	}
	filters := g.width(w.Epilogue, w.Groups*w.Filters)
	w.subgrids(func(y, x Axis) {
		grain := [4]int{1, w.Tiling.Outputs[0], 8 * w.Tiling.Outputs[1], g.filterGrain(w.Window)}
		g.parts(whole([4]int{0, y.Count, x.Count, filters}), grain, func(r region) {
			g.samples(r, g.schedule.Microbatch, func(r region) {
				g.eachGroup(w.Window, r, func(r region, start vec.Index) { w.convolveImages(g, y, x, r, span{start, w.Channels}) })
			})
		})
	})
}

// convolveImages takes one group's channels a block at a time, and fetches the next block meanwhile.
func (w Winograd) convolveImages(g *generator, y, x Axis, r region, channels span) {
	size := w.block(g.Set, w.Tiling.pieces(y, x), r)
	g.blocks(r, size, func(block region) {
		next := ahead(block, r, size, 1)
		next[3] = channels
		g.Prefetching(g.inputStreams(w.In, y, x, next), 0, func() { w.convolve(g, y, x, block, channels) })
	})
}
