package kernel

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/target"
	"kiln/asm/vec"
)

// A convolution whose filters fill at most half a vector computes two
// neighbouring columns at once, one in each half. To the product that is a
// convolution of twice the stride with a wider window, whose second half holds
// the weights shifted along.

// paired returns the axis of the pairs of x's outputs, if pairing them saves work.
func (w Window) paired(set target.Set, in View, y, x Axis) (pairs Axis, ok bool) {
	const fewest = 8 // pairs in a row, to pay for arranging the weights
	halfEmpty := w.Groups <= 1 && 2*w.Filters <= set.Lanes
	sharesTaps := x.Repeat <= 1 && x.Stride%x.Dilation == 0
	if !halfEmpty || !sharesTaps || x.Count < 2*fewest {
		return x, false
	}
	pairs = x
	pairs.Count, pairs.Step, pairs.Stride, pairs.FirstTap, pairs.TapStep = x.Count/2, 2*x.Step, 2*x.Stride, 0, 1
	if w.Depthwise { // one load must hold both inputs
		ok = in.Half && x.Stride == 1 && x.Taps > 0
	} else {
		pairs.Taps += x.Stride / x.Dilation
		ok = pairs.Taps < 2*x.Taps
	}
	if !ok || y.Taps*pairs.Taps*w.Channels*set.Lanes > 4*set.L1Words {
		return x, false
	}
	return pairs, true
}

func (c Conv) paired(set target.Set, y, x Axis) (Axis, bool) {
	if c.Epilogue.splitsWords(set) || c.FastInner || c.Skipping.on() {
		return x, false
	}
	return c.Window.paired(set, c.In, y, x)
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

// secondHalf returns a pair's second cell, as a view holds it.
func (g *generator) secondHalf(in View, v vec.Value) vec.Value {
	return g.DoWith(vec.Odds, g.Lanes/2/max(in.PerWord, 1), v, v)
}

func (g *generator) highHalf(v vec.Value) vec.Value { return g.DoWith(vec.Odds, g.Lanes/2, v, v) }

// halves returns the two cells that a pair stands for.
func (c cell) halves() (first, second cell) {
	first = c
	first.pair = [3]int{}
	second = first
	for axis, n := range c.pair {
		second.at[axis] = c.at[axis].Plus(n)
	}
	return first, second
}

func (c cell) paired() bool { return c.pair != [3]int{} }

// splitsWords reports whether an epilogue cannot take pairs: it reads words of several channels, or half a vector would fill only part of one.
func (e Epilogue) splitsWords(set target.Set) bool {
	return slices.ContainsFunc(expr.Leaves[View](e.values()...), func(v View) bool { return v.PerWord > 1 }) ||
		slices.ContainsFunc(e.Stores, func(w Write) bool { return w.To.PerWord > max(1, set.Lanes/2) })
}

// pairUp joins cells that fill half a vector or less, if that saves an epilogue more than the joining costs.
func (g *generator) pairUp(e Epilogue, cells []cell) (pairs, singles []cell) {
	const longEpilogue = 24
	if cells[0].paired() || e.splitsWords(g.Set) || len(expr.Nodes(e.values()...)) < longEpilogue {
		return nil, cells
	}
	for len(cells) > 0 {
		c := cells[0]
		if len(cells) > 1 && 2*c.lanes <= g.Lanes {
			for axis := range c.pair {
				c.pair[axis] = cells[1].at[axis].Const - c.at[axis].Const
			}
		}
		if _, second := c.halves(); !c.paired() || second.at != cells[1].at {
			singles, cells = append(singles, cells[0]), cells[1:]
			continue
		}
		if c.value != 0 {
			c.value = g.lowHalves(c.value, cells[1].value)
		}
		pairs, cells = append(pairs, c), cells[2:]
	}
	return pairs, singles
}

// apart reports whether a cell is a pair whose halves are not together in a view.
func (g *generator) apart(v View, c cell) bool {
	if v.Stride[3] == 0 {
		return c.gap(v) != 0
	}
	return c.paired() && (!v.Half || v.Exact || c.gap(v) != g.Lanes/2)
}

// gap returns the words between a cell's halves in a view.
func (c cell) gap(v View) int {
	return c.pair[0]*v.Stride[0] + c.pair[1]*v.Stride[1] + c.pair[2]*v.Stride[2]
}

// sumInPairs is WeightGradient.sum on the pairs of whole rows. A tap's gradient
// is then the first half of its own sum, and the second half of a later tap's.
func (w WeightGradient) sumInPairs(g *generator, pairs Axis, r, positions region) {
	x := w.Axes[1][0]
	perTap := w.Channels * g.Lanes
	sums := View{Buffer: Scratch{}, Stride: [4]int{pairs.Taps * perTap, perTap, g.Lanes}}
	g.scratchAt(0, r[0].size*sums.Stride[0])

	wide, taps, some := w, r, positions
	wide.Axes[1], wide.Delta.Stride[2] = []Axis{pairs}, g.Lanes
	taps[1].size, taps[3].size, some[2].size = pairs.Taps, g.Lanes, pairs.Count
	wide.sum(g, taps, some, func(cells []cell) {
		for _, c := range cells {
			g.Store(g.at(sums, c.at), c.value)
		}
	})
	finish := func(cells []cell) {
		for i, c := range cells {
			later := g.highHalf(g.Load(g.at(sums, c.at.plus(point{1: vec.At(pairs.Taps - x.Taps)}))))
			cells[i].value = g.Do(vec.Add, g.Do(vec.Add, c.value, g.Load(g.at(sums, c.at))), later)
		}
		g.finish(w.Epilogue, cells)
	}
	positions[2] = span{vec.At(2 * pairs.Count), x.Count % 2} // an odd last column, or nothing
	w.sum(g, r, positions, finish)
}
