package kernel

import (
	"slices"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// PoolWinners finds each window's first maximum. Its Result is that tap's number, in
// row order and from 1, or 0 if the maximum is NaN.
type PoolWinners struct {
	Pooling
	In, Maxima View
	Epilogue   Epilogue
}

// Gathers reports whether a pool's gradient is best made by PoolWinners and GatheredPoolGradient. They unroll its window.
func (p Pooling) Gathers() bool {
	const mostTaps = 25
	y, x := p.Axes[0], p.Axes[1]
	return p.Max && !p.Tiles() && y.Kernel*x.Kernel <= mostTaps && y.Stride <= y.Kernel && x.Stride <= x.Kernel
}

func (p Pooling) tapNumber(row, column int) float64 {
	return float64(row*p.Axes[1].Kernel + column + 1)
}

// Bind takes the pool's input and output.
func (p PoolWinners) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	p.In, p.Maxima, p.Epilogue = inputs[0], inputs[1], e
	return p
}

// Traits implements Core.
func (PoolWinners) Traits() Traits { return Traits{} }

// WeightUse implements Core.
func (PoolWinners) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split cuts by channels.
func (PoolWinners) Split(_ target.Set, parts int) Schedule {
	return Schedule{Parts: parts, ByChannel: true}
}

// Cycles implements Core.
func (p PoolWinners) Cycles(set target.Set, microbatch int) float64 {
	return Pool{Pooling: p.Pooling}.Cycles(set, microbatch)
}

func (p PoolWinners) generate(g *generator) {
	p.windows(g, g.width(p.Epilogue, p.Channels), func(w poolWindow) {
		for i, c := range w.outputs {
			maximum, winner := g.read(p.Maxima, c), g.Const(0)
			for k, input := range slices.Backward(p.inputs(c, w.taps)) {
				number := p.tapNumber(w.taps[1].first.Const+k/w.taps[2].size, w.taps[2].first.Const+k%w.taps[2].size)
				winner = g.Do(vec.IfEqual, maximum, g.read(p.In, input), g.Const(number), winner)
			}
			w.outputs[i].value = winner
		}
		g.finish(p.Epilogue, w.outputs)
	}, func(region) {})
}
