package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// PoolGradient hands each window's delta to its cells: all of it to the first
// maximum, or an equal share to each. The epilogue runs at each cell of each
// window, so it must add to a total unless the windows tile. If they do, it
// runs at the cells past the last window too.
type PoolGradient struct {
	Pooling
	In, Out  View // for Max
	Delta    View
	Epilogue Epilogue
}

// Bind takes the delta and then, for Max, the pool's input and output.
func (p PoolGradient) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	p.Delta, p.Epilogue = inputs[0], e
	if p.Max {
		p.In, p.Out = inputs[1], inputs[2]
	}
	return p
}

// Traits implements Core.
func (p PoolGradient) Traits() Traits { return Traits{Partial: !p.Tiles()} }

// WeightUse implements Core.
func (PoolGradient) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split cuts by channels.
func (PoolGradient) Split(_ target.Set, parts int) Schedule {
	return Schedule{Parts: parts, ByChannel: true}
}

// Cycles implements Core.
func (p PoolGradient) Cycles(set target.Set, _ int) float64 {
	return float64(shuffleCycles * vectorsIn(set, [4]int{0, p.Axes[0].In, p.Axes[1].In, p.Channels}))
}

func (p PoolGradient) generate(g *generator) {
	p.windows(g, g.width(p.Epilogue, p.Channels), func(w poolWindow) {
		deltas, maxima := make([]vec.Value, len(w.outputs)), make([]vec.Value, len(w.outputs))
		for i, c := range w.outputs {
			deltas[i] = g.read(p.Delta, c)
			if p.Max {
				maxima[i] = g.read(p.Out, c)
			} else {
				deltas[i] = g.Do(vec.Mul, deltas[i], g.Const(w.share))
			}
		}
		w.each(func(i int, inputs []cell) {
			for k, input := range inputs {
				inputs[k].value = deltas[i]
				if p.Max {
					inputs[k].value = g.Do(vec.IfEqual, maxima[i], g.read(p.In, input), deltas[i], g.Const(0))
					g.Update(deltas[i], vec.Sub, deltas[i], inputs[k].value)
				}
			}
			g.finish(p.Epilogue, inputs)
		})
	}, func(sample region) { p.uncovered(g, sample) })
}

func (p PoolGradient) uncovered(g *generator, sample region) {
	if !p.Tiles() {
		return
	}
	var covered, rest [2]span
	for i, a := range p.Axes {
		covered[i].size = min(a.In, a.Out*a.Kernel-a.Before)
		rest[i] = span{vec.At(covered[i].size), a.In - covered[i].size}
	}
	for _, box := range [][2]span{{covered[0], rest[1]}, {rest[0], {size: p.Axes[1].In}}} {
		sample[1], sample[2] = box[0], box[1]
		g.blocks(sample, [4]int{1, 1, 1, g.Lanes}, func(r region) {
			cells := g.cells(r)
			cells[0].value = g.Const(0)
			g.finish(p.Epilogue, cells)
		})
	}
}
