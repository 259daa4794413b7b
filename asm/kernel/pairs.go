package kernel

import (
	"slices"

	"kiln/asm/isa"
	"kiln/asm/vec"
)

// A convolution whose filters fill at most half a vector computes two
// neighbouring columns at once, one in each half. To the product that is a
// convolution of twice the stride with a wider window, whose second half holds
// the weights shifted along.

// paired returns the axis of the pairs of x's outputs, if pairing them saves work.
func (c Conv) paired(set isa.Set, y, x Axis) (pairs Axis, ok bool) {
	const fewest = 8 // pairs in a row, to pay for arranging the weights
	if c.Depthwise || c.Groups > 1 || 2*c.Filters > set.Lanes || x.Count < 2*fewest || x.Repeat > 1 || x.Stride%x.Dilation != 0 {
		return x, false
	}
	if slices.ContainsFunc(c.Ending.Stores, func(w Write) bool { return w.To.PerWord > 1 }) {
		return x, false
	}
	pairs = x
	pairs.Count, pairs.Step, pairs.Stride, pairs.Taps = x.Count/2, 2*x.Step, 2*x.Stride, x.Taps+x.Stride/x.Dilation
	pairs.FirstTap, pairs.TapStep = 0, 1
	return pairs, pairs.Taps < 2*x.Taps && y.Taps*pairs.Taps*c.Channels*set.Lanes <= 4*L1Words
}

// inPairs returns the convolution and its axis as the product sees them, after
// arranging their weights in scratch.
func (c Conv) inPairs(g *generator, y, x, pairs Axis) (Conv, Axis) {
	perTap := c.Channels * g.Lanes
	arranged := View{Buffer: Scratch{}, Stride: [4]int{pairs.Taps * perTap, perTap, g.Lanes, y.Taps * pairs.Taps * c.Channels}}
	g.scratchAt(0, y.Taps*arranged.Stride[0])
	g.Loop(y.Taps, func(row vec.Index) {
		g.Loop(c.Channels, func(channel vec.Index) {
			weights := func(tap int) vec.Value {
				if tap < 0 || tap >= x.Taps {
					return g.Const(0)
				}
				return g.Load(g.at(c.Weights, point{vec.At(y.FirstTap).Add(row, y.TapStep), vec.At(x.FirstTap + tap*x.TapStep), channel}))
			}
			for tap := range pairs.Taps {
				g.Store(g.at(arranged, point{row, vec.At(tap), channel}), g.lowHalves(weights(tap), weights(tap+x.Taps-pairs.Taps)))
			}
		})
	})
	c.Weights, y.FirstTap, y.TapStep = arranged, 0, 1
	return c, y
}

func (g *generator) lowHalves(a, b vec.Value) vec.Value { return g.DoWith(vec.Evens, g.Lanes/2, a, b) }

func (g *generator) highHalf(v vec.Value) vec.Value { return g.DoWith(vec.Odds, g.Lanes/2, v, v) }

// halves returns the two cells that a pair stands for.
func (c cell) halves() (first, second cell) {
	first = c
	first.pair = 0
	second = first
	second.at[2] = c.at[2].Plus(c.pair)
	return first, second
}
