package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// DenseGradient is the gradient of a dense layer's input, from its weights as
// the layer holds them. Its sums run along the vectors, so it is slower than a
// Conv; but for a few samples, transposing the weights would cost more than both.
// It needs vectors.
type DenseGradient struct {
	Size    [4]int // of the layer's input
	Filters int
	// Share is how many filters each part takes, so that a core meets only the
	// weights that it updates. Result has the rows of each part's sum in turn.
	Share          int
	Delta, Weights View
	Epilogue       Epilogue
}

// Bind takes the delta and the weights.
func (d DenseGradient) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	d.Delta, d.Weights, d.Epilogue = inputs[0], inputs[1], e
	return d
}

// Traits implements Core.
func (DenseGradient) Traits() Traits { return Traits{Algorithm: "weights not transposed"} }

// WeightUse implements Core.
func (d DenseGradient) WeightUse(set target.Set) WeightUse {
	words := d.Weights.panelWords(set, d.Filters)
	return WeightUse{Words: words, Rows: 1, TaskWords: words, Divisible: true}
}

// Split has no choice: each Share is a part.
func (d DenseGradient) Split(_ target.Set, _ int) Schedule {
	return Schedule{Parts: ceilDiv(d.Filters, d.Share), ByChannel: true}
}

// Cycles implements Core.
func (d DenseGradient) Cycles(set target.Set, _ int) float64 {
	products, reductions := float64(0.7*float64(set.Vectors(d.Filters))), float64(2*ceilDiv(d.Filters, d.Share))
	return float64(d.Size[1]*d.Size[2]*d.Size[3]) * (products + reductions)
}

func (d DenseGradient) generate(g *generator) {
	microbatch := min(g.schedule.Microbatch, (g.Registers-2)/(g.Lanes/2+2))
	g.Parts(d.Filters, d.Share, func(first vec.Index, filters int) {
		g.blocks(whole(d.Size), [4]int{0, 1, 1, g.Lanes}, func(r region) {
			g.samples(r, microbatch, func(r region) {
				cells := g.cells(r)
				for i, sums := range d.sums(g, r, span{first, filters}) {
					cells[i].at[1], cells[i].value = cells[i].at[1].Add(first.Over(d.Share), d.Size[1]), sums
				}
				g.finish(d.Epilogue, cells)
			})
		})
	})
}

// sums returns a vector of channels for each sample. Half of them fill the registers.
func (d DenseGradient) sums(g *generator, r region, filters span) []vec.Value {
	count := g.Lanes / 2
	half := func(first int) []vec.Value {
		channels := d.products(g, r, filters, first, count)
		for width := 1; width < count; width *= 2 {
			for c := 0; c < count; c += 2 * width {
				channels[c] = g.addPairs(channels[c], channels[c+width], width)
			}
		}
		return channels[0]
	}
	return g.addPairs(half(0), half(count), count)
}

// addPairs is ReduceBlocks for each sample.
func (g *generator) addPairs(a, b []vec.Value, width int) (sums []vec.Value) {
	for i := range a {
		sums = append(sums, g.ReduceBlocks(vec.Add, a[i], b[i], width))
	}
	return sums
}

// products returns, for some channels and each sample, the sums over the vectors of filters.
func (d DenseGradient) products(g *generator, r region, filters span, first, count int) [][]vec.Value {
	sums := make([][]vec.Value, count)
	for c := range sums {
		for range r[0].size {
			sums[c] = append(sums[c], g.Const(0))
		}
	}
	g.Tiles(filters.size, g.Lanes, func(filter vec.Index, lanes int) {
		filter = filter.Add(filters.first, 1)
		deltas := make([]vec.Value, r[0].size)
		for i := range deltas {
			deltas[i] = g.LoadFirst(g.at(d.Delta, point{0: r[0].first.Plus(i), 3: filter}), lanes)
		}
		for c := range min(count, r[3].size-first) {
			address := g.at(d.Weights, point{r[1].first, r[2].first, r[3].first.Plus(first + c), filter})
			if d.Weights.Far {
				g.Prefetch(address.Plus(g.Lanes * d.Weights.Stride[2]))
			}
			weights := g.LoadFirst(address, lanes)
			for i, delta := range deltas {
				g.Update(sums[c][i], vec.MulAdd, delta, weights, sums[c][i])
			}
		}
	})
	return sums
}
