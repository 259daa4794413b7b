package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// WinogradWeights transforms weights for Winograd. Its Result has a tap for
// each point, and the channels of one piece after another.
type WinogradWeights struct {
	Window
	Tiling   Tiling
	From     View
	Epilogue Epilogue
}

// Bind takes the weights as Conv does.
func (w WinogradWeights) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	w.From, w.Epilogue = inputs[0], e
	return w
}

// Traits implements Core.
func (WinogradWeights) Traits() Traits { return Traits{} }

// WeightUse implements Core.
func (WinogradWeights) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split cuts by filters.
func (WinogradWeights) Split(_ target.Set, parts int) Schedule {
	return Schedule{Parts: parts, ByChannel: true}
}

// Cycles implements Core.
func (w WinogradWeights) Cycles(set target.Set, _ int) float64 {
	return float64(shuffleCycles * w.Tiling.points() * w.Tiling.Pieces(w.Window) * w.Channels * set.Vectors(w.Groups*w.Filters))
}

func (w WinogradWeights) generate(g *generator) {
	rows, columns := w.Tiling.axes()
	g.schedule.ByChannel = true
	g.parts(whole([4]int{1, 1, w.Channels, g.Padded(w.Groups * w.Filters)}), [4]int{3: g.Lanes}, func(r region) {
		w.Tiling.allPieces(w.Window).each(func(number int, y, x Axis) {
			g.transformWeights(w.Tiling.operands(), r, rows.weights, columns.weights, [2]int{y.Taps, x.Taps},
				func(p point) vec.Address { return g.at(w.From.tapsOf(y, x), p) },
				func(c cell) {
					c.at[2] = c.at[2].Plus(number * w.Channels)
					g.finish(w.Epilogue, []cell{c})
				})
		})
	})
}

// transformWeights applies a transform over the taps of each channel and filter of a region.
func (g *generator) transformWeights(n numbers, r region, y, x matrix, taps [2]int, from func(point) vec.Address, to func(cell)) {
	r.cut(g.Tiles, 3, g.Lanes, func(r region) {
		r.cut(g.Tiles, 2, 1, func(r region) {
			at := func(i, j int) point { return point{vec.At(i), vec.At(j), r[2].first, r[3].first} }
			g.Section("transform weights", func() {
				g.transformIn(n, y, x, taps[0], taps[1],
					func(i, j int) vec.Value { return g.Load(from(at(i, j))) },
					func(i int, row []vec.Value) {
						for j, v := range row {
							to(cell{at: at(i, j), lanes: g.Lanes, value: v})
						}
					})
			})
		})
	})
}

// weightScratch returns scratch with a tap for each point, for a region's channels
// and filters, and what to add to a position of the region to find it there.
func (g *generator) weightScratch(offset int, t Tiling, r region) (View, point) {
	perPoint := r[2].size*g.Lanes + target.LineWords
	v := View{Buffer: Scratch{}, Offset: offset, Stride: [4]int{t.Points()[1] * perPoint, perPoint, g.Lanes, t.points() * perPoint / g.Lanes}}
	g.scratchAt(offset, g.Padded(r[3].size)*v.Stride[3])
	return v, point{2: r[2].first.Times(-1), 3: r[3].first.Times(-1)}
}
