package kernel

import "kiln/asm/target"

// WidePanels copies a dense layer's weights for a product that skips zeros. In its Result, what one depth
// gives a tile is whole cache lines, so that those of a depth that is left out are never fetched.
type WidePanels struct {
	Window
	Panel    int // as Skipping has it
	From     View
	Epilogue Epilogue
}

// Size returns that of the Result: its rows are the panels, and its columns the depths.
func (w WidePanels) Size() [4]int { return [4]int{1, ceilDiv(w.Filters, w.Panel), w.depth(), w.Panel} }

// Bind takes the weights.
func (w WidePanels) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	w.From, w.Epilogue = inputs[0], e
	return w
}

// Traits implements Core.
func (WidePanels) Traits() Traits { return Traits{Partial: true} }

// WeightUse implements Core.
func (WidePanels) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split implements Core.
func (WidePanels) Split(target.Set, int) Schedule { return Schedule{} }

// Cycles implements Core.
func (w WidePanels) Cycles(set target.Set, _ int) float64 {
	return float64(shuffleCycles * vectorsIn(set, w.Size()))
}

func (w WidePanels) generate(g *generator) {
	y, x := w.Axes[0][0], w.Axes[1][0]
	p := product{depth: [3]int{y.Taps, x.Taps, w.Channels}}
	whole([4]int{y.Taps, x.Taps, w.Channels, g.Padded(w.Filters)}).cut(g.Tiles, 3, w.Panel, func(panel region) {
		g.blocks(panel, [4]int{1, 1, 1, g.Lanes}, func(r region) {
			from, first := r.origin(), panel[3].first
			to := point{1: first.Over(w.Panel), 2: p.depthNumber(from), 3: from[3].Add(first, -1)}
			g.finish(w.Epilogue, []cell{{at: to, lanes: g.Lanes, value: g.Load(g.at(w.From.tapsOf(y, x), from))}})
		})
	})
}
