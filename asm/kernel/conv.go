package kernel

import (
	"cmp"
	"slices"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// Conv is a direct convolution. With other axes and transposed weights it is
// the gradient of the input, and with one output position a dense layer.
type Conv struct {
	Window
	In, Weights View
	// Dot, if set, is the product of words that hold several numbers. Channels
	// then counts words, and Result is of the type that Dot sums in.
	Dot vec.Op
	// ZeroOutside, if set, is the rows and columns of In outside which it is zero, so that products there may be left out.
	ZeroOutside [2]int
	// FastInner takes Winograd's fast inner product, with the Results of BalancedWeights and DepthFactors.
	FastInner bool
	Factors   View
	packed    bool     // In is the Result of a PackRows
	Skipping  Skipping // needs OneMatrix
	Wide      bool     // Weights is the Result of WidePanels, for that Skipping
	Epilogue  Epilogue
}

func (c Conv) product(y, x Axis) product {
	p := product{depth: [3]int{y.Taps, x.Taps, c.Channels}, slide: 1, dot: c.Dot}
	if y.Taps == 0 {
		p.depth = noDepth
	}
	p.a.row, p.a.depth, p.a.column = c.inputOf(c.In, y, x)
	p.b.depth = [3]int{y.TapStep * c.Weights.Stride[0], x.TapStep * c.Weights.Stride[1], c.Weights.Stride[2]}
	p.b.column = c.Weights.Stride[3]
	if c.packed {
		return p.inThirds()
	}
	if c.FastInner {
		p.packing = &packing{}
	}
	if c.Skipping.on() {
		p.skipping = &skipping{Skipping: c.Skipping}
		if x.Count > 1 {
			p.skipping.pairAxis = 2
		} else if y.Count > 1 {
			p.skipping.pairAxis = 1
		}
	}
	if step := c.Weights.Stride[2]; c.Wide {
		p.b.depth, p.skipping.panelStep = [3]int{x.Taps * c.Channels * step, c.Channels * step, step}, c.Weights.Stride[1]
	}
	return p
}

// Bind takes the input, the weights, and any factors.
func (c Conv) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	c.In, c.Weights, c.Epilogue = inputs[0], inputs[1], e
	if len(inputs) > 2 {
		c.Factors = inputs[2]
	}
	return c
}

// Traits implements Core.
func (c Conv) Traits() Traits {
	var t Traits
	if y := c.Axes[0]; len(y) == 1 && y[0].Step == 1 && y[0].Repeat <= 1 {
		t.Sliding = c
	}
	if c.OneMatrix() && !c.Wide {
		t.Grain = [2]int{1, 1}
	}
	switch {
	case c.Dot == vec.DotBF16:
		t.Algorithm = "bf16"
	case c.Dot != 0:
		t.Algorithm = "int8"
	case c.FastInner:
		t.Algorithm = fastInnerName
	case c.Skipping.on():
		t.Algorithm = skipZerosName
	}
	return t
}

// WeightUse implements Core.
func (c Conv) WeightUse(set target.Set) WeightUse {
	words, unread := c.Weights.panelWords(set, c.Groups*c.Filters), 0.0
	if c.Wide {
		words, unread = c.depth()*set.Padded(c.Filters), c.Skipping.Share
	}
	return WeightUse{Words: words, Rows: c.Positions([2]int{1, 1}), TaskWords: words, Unread: unread, Divisible: true}
}

// Split cuts by filters if the image is small or the weights are many.
func (c Conv) Split(set target.Set, parts int) Schedule {
	use := c.WeightUse(set)
	if use.Rows < 2*rowsPerPart || use.Words > set.L2Words {
		if c.FastInner && !c.packed { // each part packs all the rows
			parts = min(parts, 2)
		}
		if c.Skipping.on() { // each part flags all the rows
			parts = min(parts, ceilDiv(set.Vectors(c.Filters), vectorsPerFlagging))
		}
		return Schedule{Parts: parts, ByChannel: true}
	}
	return Schedule{Parts: min(parts, use.Rows/rowsPerPart)}
}

// rowsPerPart pay for a part's own pass over the weights.
const rowsPerPart = 24

// vectorsPerFlagging of filters pay for finding the zeros of a row.
const vectorsPerFlagging = 12

// Slide implements Sliding.
func (c Conv) Slide() (origin, stride, span int) {
	a := c.Axes[0][0]
	return a.Origin, a.Stride, (a.Taps-1)*a.Dilation + 1
}

// Band implements Sliding.
func (c Conv) Band(outputs, _ int, padding [2]int) Core {
	a := c.Axes[0][0]
	a.Count, a.Origin = outputs, -padding[0]
	c.Axes[0], c.ZeroOutside = []Axis{a}, [2]int{}
	return c
}

// Cycles implements Core.
func (c Conv) Cycles(set target.Set, microbatch int) (total float64) {
	c.subgrids(func(y, x Axis) {
		x, paired := c.paired(set, y, x)
		p := c.product(y, x)
		p.paired = paired
		cycles := p.estimate(set, [4]int{microbatch, y.Count, x.Count, c.Filters})
		if !paired {
			cycles *= c.skippedPadding(y, x).liveShare()
		}
		total += float64(cycles * c.density(set) * float64(max(y.Repeat, 1)*max(x.Repeat, 1)))
	})
	return total / float64(microbatch)
}

func (c Conv) generate(g *generator) {
	// The subgrids of a row are done together, since they write neighbouring memory.
	space, grain := whole([4]int{2: c.Axes[1][0].Count, 3: g.width(c.Epilogue, c.Groups*c.Filters)}), [4]int{1, 1, 8, g.filterGrain(c.Window)}
	grain[3] = cmp.Or(c.Skipping.Panel, grain[3])
	if c.wholeRows(g) {
		grain[2], g.schedule.Grid[2] = space[2].size, 0
	}
	rows := func(subgrids []Axis, rows span) {
		space[1] = rows
		g.parts(space, grain, func(r region) { c.rows(g, subgrids, r, vec.Index{}) })
	}
	if c.sweepsOnce(g) {
		fewest := c.Axes[0][len(c.Axes[0])-1].Count
		rows(c.Axes[0], span{size: fewest})
		if longer := slices.IndexFunc(c.Axes[0], func(y Axis) bool { return y.Count == fewest }); longer > 0 {
			rows(c.Axes[0][:longer], span{vec.At(fewest), 1})
		}
		return
	}
	for _, y := range c.Axes[0] {
		if y.Repeat <= 1 {
			rows([]Axis{y}, span{size: y.Count})
			continue
		}
		// Each repeat has weights of its own, so they make the best parts.
		space[1].size = y.Count
		g.Parts(y.Repeat, ceilDiv(y.Repeat, max(g.schedule.Parts, 1)), func(first vec.Index, count int) {
			g.Loop(count, func(i vec.Index) { c.rows(g, []Axis{y}, space, first.Add(i, 1)) })
		})
	}
}

// sweepsOnce reports whether the subgrids of the rows are done together too. Memory
// delivers every other row little faster than all of them.
func (c Conv) sweepsOnce(g *generator) bool {
	weights := c.Weights.Stride[3] * c.Groups * c.Filters
	interleaved := len(c.Axes[0]) > 1 && c.Axes[1][0].Repeat <= 1
	return interleaved && far(c.Epilogue.views()...) != nil && weights < g.L2Words/4
}

func (c Conv) rows(g *generator, subgrids []Axis, r region, repeat vec.Index) {
	c.samples(g, r, func(r region) {
		interleaved, words := c.wholeRows(g), r[0].size*(c.Channels*subgrids[0].Stride*c.Axes[1][0].Stride+r[3].size)
		rows, columns := g.band(r, words)
		if len(c.Axes[1]) > 1 {
			rows, _ = g.band(r, words*interleavedBands)
		}
		if interleaved {
			columns = 0
		}
		size := [4]int{1: rows, 2: columns}
		if c.Skipping.on() { // it has blocks of its own
			size = [4]int{}
		}
		g.blocks(r, size, func(band region) {
			g.Prefetching(c.sweptStreams(g, ahead(band, r, size, 1)), 0, func() {
				for _, y := range subgrids {
					for _, x := range c.Axes[1] {
						if interleaved {
							band[2].size = x.Count
						}
						c.columns(g, y, x, band, repeat)
					}
				}
			})
		})
	})
}

// sweptStreams covers what the epilogue meets in all subgrids of a band.
func (c Conv) sweptStreams(g *generator, band region) []vec.Stream {
	if !c.sweepsOnce(g) {
		return nil
	}
	for axis, subgrids := range c.Axes {
		s := band[1+axis]
		band[1+axis] = span{s.first.Times(len(subgrids)), s.size * len(subgrids)}
	}
	return g.streams(band, c.Epilogue.views()...)
}

// interleavedBands is how many times smaller a band is if subgrids share it. It should stay in L1.
const interleavedBands = 128

// wholeRows reports whether the columns of a row must stay in one block.
func (c Conv) wholeRows(g *generator) bool {
	_, paired := c.paired(g.Set, c.Axes[0][0], c.Axes[1][0])
	return paired || len(c.Axes[1]) > 1
}

func (c Conv) columns(g *generator, y, x Axis, r region, repeat vec.Index) {
	if pairs, ok := c.paired(g.Set, y, x); ok && y.Repeat <= 1 && c.wholeRows(g) {
		wide, rows := c.inPairs(g, y, x, pairs)
		r[2] = span{size: pairs.Count}
		wide.subgrid(g, rows, pairs, r, [2]vec.Index{}, x.Step)
		r[2] = span{vec.At(2 * pairs.Count), x.Count % 2}
	}
	if r[2].size > 0 {
		g.Loop(max(x.Repeat, 1), func(i vec.Index) { c.subgrid(g, y, x, r, [2]vec.Index{repeat, i}, 0) })
	}
}

// fewTaps of a depthwise window take less time than its results' trip to memory.
const fewTaps = 9

func (c Conv) subgrid(g *generator, y, x Axis, r region, repeat [2]vec.Index, pair int) {
	placed := func(cells []cell) []cell {
		for i := range cells {
			at := &cells[i].at
			at[1], at[2] = y.output(at[1]).Add(repeat[0], 1), x.output(at[2]).Add(repeat[1], 1)
			cells[i].pair[2] = pair
		}
		return cells
	}
	p := c.product(y, x)
	p.inOrder = c.Depthwise && y.Taps*x.Taps <= fewTaps && far(c.Epilogue.views()...) != nil
	p.paired, p.stream = pair != 0, c.weightStream(g, y, x, r)
	if !p.paired {
		p.padding = c.skippedPadding(y, x)
		p.sequential = p.sequential || p.padding != nil
	}
	p.upcoming = func(block, later region) []vec.Stream {
		switch {
		case y.Repeat <= 1 && x.Repeat <= 1 && !c.sweepsOnce(g):
			return g.streams(later, c.Epilogue.viewsThrough(y, x)...)
		case y.Count*x.Count == 1: // the gradient of a dense layer's image, a position at a time
			block[1].first, block[2].first = repeat[0], repeat[1].Plus(1)
			return g.streams(block, c.Epilogue.views()...)
		}
		return nil
	}
	g.groups(c.Window, r, func(r region, start vec.Index, channels span) {
		if !c.packed {
			p.depth[2] = channels.size
		}
		p.a.base = g.at(c.In, point{1: vec.At(y.Origin), 2: vec.At(x.Origin), 3: start.Add(channels.first, 1)})
		p.b.base = g.at(c.Weights, point{repeat[0].Plus(y.FirstTap), repeat[1].Plus(x.FirstTap), channels.first})
		if g.schedule.AnyCount && !g.schedule.Varying && !g.schedule.Sequential && 2*c.Filters > g.Lanes {
			p.chains = p.chainsFor(g.Set, y.Count*x.Count*g.Vectors(c.Filters))
		}
		if c.FastInner {
			c.locateFast(g, &p, y, x)
		} else if c.Skipping.on() {
			c.locateSkipping(g, &p, y, x)
		}
		g.multiply(p, r, func(cells []cell) { g.finish(c.Epilogue, placed(cells)) })
	})
}

// locateFast tells a product where the fast inner product's own operands are.
func (c Conv) locateFast(g *generator, p *product, y, x Axis) {
	p.b.base = g.at(c.Weights, point{})
	if c.packed {
		p.scales, p.crosses = p.a, p.a
		p.scales.base, p.crosses.base = p.a.base.Plus(c.Channels), p.a.base.Plus(c.Channels+1)
		return
	}
	p.packing = &packing{factors: g.at(c.Factors, point{}), fetch: c.fetchRows(g, y, x)}
}

// locateSkipping tells a product that skips zeros what to fetch, and where any wide panels are.
func (c Conv) locateSkipping(g *generator, p *product, y, x Axis) {
	p.skipping.fetch = c.fetchRows(g, y, x)
	if c.Wide {
		p.b.base = g.at(c.Weights, point{})
	}
}

// fetchRows returns a function that covers the input of a block of outputs.
func (c Conv) fetchRows(g *generator, y, x Axis) func(block region) []vec.Stream {
	return func(block region) []vec.Stream {
		block[3] = span{size: c.Channels}
		return g.inputStreams(c.In, y, x, block)
	}
}

// weightStream returns a product's stream.
func (c Conv) weightStream(g *generator, y, x Axis, r region) int {
	const fewRows = 4 // wait for the weights in any case, and the processor fetches those best by itself
	switch {
	case !c.Weights.Far || r[0].size*r[1].size*r[2].size <= fewRows:
	case c.Skipping.on():
		return nextPanel
	case x.Repeat > 1:
		return c.Weights.Stride[1] // the next repeat's
	case c.Weights.Stride[3]*2*g.Lanes < g.L2Words && (y.TapStep == 1 || y.Taps == 1) && y.Repeat <= 1:
		return nextPanel
	}
	return 0
}
