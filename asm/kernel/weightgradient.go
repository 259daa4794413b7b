package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// WeightGradient correlates a convolution's input with the gradient of its
// output, over all of the kernel's samples. Its Result has the weights' axes.
type WeightGradient struct {
	Window    // with one subgrid
	In, Delta View
	// Accumulates says that the epilogue adds Result to a total, so that it may
	// run once for each block of positions.
	Accumulates bool
	// Skipping needs OneMatrix of one position, and the most Samples that a call may bring.
	Skipping Skipping
	Samples  int
	Epilogue Epilogue
}

func (w WeightGradient) product() (p product, size [4]int) {
	y, x := w.Axes[0][0], w.Axes[1][0]
	p = product{depth: [3]int{0, y.Count, x.Count}, slide: 2}
	p.a.depth, p.a.row, p.a.column = w.inputOf(w.In, y, x)
	p.b.depth, p.b.column = [3]int(w.Delta.Stride[:3]), 1
	if w.Skipping.on() {
		p.skipping = &skipping{Skipping: w.Skipping, pairAxis: 2, samples: w.Samples}
	}
	return p, [4]int{y.Taps, x.Taps, w.Channels, w.Filters}
}

// Bind takes the input and the delta.
func (w WeightGradient) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	w.In, w.Delta, w.Epilogue = inputs[0], inputs[1], e
	return w
}

// Traits implements Core.
func (w WeightGradient) Traits() Traits {
	t := Traits{WholeBatch: !w.Accumulates}
	if w.Skipping.on() {
		t.Algorithm = skipZerosName
	}
	return t
}

// WeightUse implements Core.
func (w WeightGradient) WeightUse(target.Set) WeightUse {
	words := w.Axes[0][0].Taps * w.Axes[1][0].Taps * w.Channels * w.Groups * w.Filters
	return WeightUse{Words: words, Rows: w.Positions([2]int{1, 1}), TaskWords: words}
}

// Split cuts the weights, or the positions if each part has a copy of the sums.
func (w WeightGradient) Split(set target.Set, parts int) Schedule {
	const mostCopies, fewestChannels = 4, 2 * target.LineWords
	if w.Accumulates {
		return Schedule{Parts: min(parts, mostCopies)}
	}
	filters := w.partFilters(set, parts)
	if panel := w.Skipping.Panel; panel > 0 { // each part flags its channels, so those are cut first
		filters = ceilDiv(w.partFilters(set, parts*fewestChannels/w.depth()), panel) * panel
	}
	rest := parts / ceilDiv(w.Filters, filters)
	if rest < 2 || !w.OneMatrix() {
		return Schedule{Parts: parts, ByChannel: true}
	}
	grid := [4]int{3: filters}
	for axis, subgrids := range w.Axes {
		taps := subgrids[0].Taps
		grid[axis] = evenly(taps, ceilDiv(taps, rest))
		rest = ceilDiv(rest, ceilDiv(taps, grid[axis]))
	}
	lines := ceilDiv(w.Channels, target.LineWords)
	grid[2] = max(fewestChannels, evenly(lines, ceilDiv(lines, rest))*target.LineWords)
	return Schedule{Parts: parts, ByChannel: true, Grid: grid}
}

// Cycles implements Core.
func (w WeightGradient) Cycles(set target.Set, _ int) float64 {
	p, size := w.product()
	if p.skipping != nil {
		return p.skippingCycles(set, size) / float64(w.Samples)
	}
	if p.depth[1]*p.depth[2] >= manyPositions {
		p.depth[0] = 1
		_, cycles := p.bestTile(set, size)
		return cycles * w.density(set)
	}
	_, cycles := p.bestTile(set, size)
	return cycles * w.density(set) / typicalSamples
}

// manyPositions are enough for one sample to pay for a pass over the weights.
const manyPositions = 64

func (w WeightGradient) generate(g *generator) {
	y, x := w.Axes[0][0], w.Axes[1][0]
	pairs, paired := w.paired(g.Set, w.In, y, x)
	paired = paired && w.Delta.Half
	grain := [2]int{1, 8}
	if paired {
		grain[1] = x.Count
	}
	space := whole([4]int{y.Taps, x.Taps, w.Channels, g.width(w.Epilogue, w.Groups*w.Filters)})
	w.parts(g, space, g.filterGrain(w.Window), grain, func(r, positions region) {
		sum := func(positions region) {
			if paired {
				w.sumInPairs(g, pairs, r, positions)
			} else {
				w.sum(g, r, positions, func(cells []cell) { g.finish(w.Epilogue, cells) })
			}
		}
		if !w.Accumulates || y.Count*x.Count < manyPositions {
			sum(positions)
			return
		}
		rows, columns := g.band(positions, 4*(w.Channels+r[3].size))
		if paired {
			columns = 0
		}
		g.samples(positions, 1, func(sample region) { g.blocks(sample, [4]int{1: rows, 2: columns}, sum) })
	})
}

// parts gives each part some weights or, if their sums can be added, some positions.
func (w WeightGradient) parts(g *generator, weights region, filters int, tile [2]int, body func(weights, positions region)) {
	positions := whole([4]int{0, w.Axes[0][0].Count, w.Axes[1][0].Count})
	some := func(weights region) { body(weights, positions) }
	onlyWeights := !w.Accumulates || len(w.Axes[0])*len(w.Axes[1]) > 1
	moreTapsThanGrains := positions[1].size == 1 && weights[0].size > weights[3].size/filters // a dense layer's image
	g.schedule.ByChannel = onlyWeights
	switch {
	case g.schedule.Grid != [4]int{}:
		g.grid(weights, g.schedule.Grid, some)
	case onlyWeights && moreTapsThanGrains:
		weights.cut(g.Parts, 0, ceilDiv(weights[0].size, max(g.schedule.Parts, 1)), some)
	case onlyWeights:
		g.parts(weights, [4]int{3: filters}, some)
	default:
		g.parts(positions, [4]int{1: tile[0], 2: tile[1]}, func(positions region) { body(weights, positions) })
	}
}

// sum computes a region of the gradient over some positions.
func (w WeightGradient) sum(g *generator, r, positions region, finish func([]cell)) {
	p, _ := w.product()
	p.depth = [3]int{positions[0].size, positions[1].size, positions[2].size}
	p.b.base = g.at(w.Delta, positions.origin())
	p.farRows = !w.Accumulates && w.In.Far && w.Channels >= 4*target.LineWords && r[0].size*r[1].size == 1
	p.upcoming = func(_, later region) []vec.Stream { return g.streams(later, w.Epilogue.views()...) }
	g.groups(w.Window, r, func(r region, start vec.Index, channels span) {
		if !w.OneMatrix() { // otherwise the region may have only some of them
			r[2] = channels
		}
		p.a.base = g.at(w.In, point{1: vec.At(w.Axes[0][0].Origin), 2: vec.At(w.Axes[1][0].Origin), 3: start})
		p.a.base = p.a.at(point{}, positions.origin())
		g.multiply(p, r, finish)
	})
}
