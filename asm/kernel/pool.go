package kernel

import (
	"math"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// PoolAxis is how a pooling window slides along one axis.
type PoolAxis struct {
	In, Out                  int
	Kernel, Stride, Dilation int
	Before, After            int // padding
}

// Pooling is the geometry that a pool shares with its gradient. Padding is never
// read: outputs at the borders have code of their own.
type Pooling struct {
	Axes        [2]PoolAxis
	Channels    int
	Max         bool // otherwise the mean
	Sum         bool // instead of the mean
	SkipPadding bool // the mean is over cells of the image only
}

// Tiles reports whether the windows follow each other with no gap or overlap.
func (p Pooling) Tiles() bool {
	for _, a := range p.Axes {
		if a.Dilation != 1 || a.Stride != a.Kernel && a.Out > 1 {
			return false
		}
	}
	return true
}

// run is a range of outputs whose windows hold the same taps.
type run struct {
	first, count int
	taps
}

type taps struct {
	firstTap, tapCount int // those inside the image
	divisor            int
}

func (p Pooling) runs(a PoolAxis) []run {
	var runs []run
	for out := range a.Out {
		start := out*a.Stride - a.Before
		before := func(limit int) int { return min(a.Kernel, ceilDiv(max(0, limit-start), a.Dilation)) }
		t := taps{before(0), before(a.In) - before(0), before(a.In + a.After)}
		if p.Sum {
			t.divisor = 1
		} else if p.SkipPadding {
			t.divisor = t.tapCount
		}
		if len(runs) == 0 || runs[len(runs)-1].taps != t {
			runs = append(runs, run{first: out, taps: t})
		}
		runs[len(runs)-1].count++
	}
	return runs
}

// poolWindow is the window of one output position, for a few vectors of channels.
type poolWindow struct {
	outputs []cell
	taps    region                                     // those inside the image
	share   float64                                    // of each cell in the mean
	each    func(body func(vector int, inputs []cell)) // visits the cells in row order, a few at a time
}

// windows calls body for each window, and then after for the whole sample.
func (p Pooling) windows(g *generator, channels int, body func(poolWindow), after func(region)) {
	g.schedule.ByChannel = true
	g.positions(whole([4]int{3: channels}), [4]int{3: g.Lanes}, func(r region) {
		for _, y := range p.runs(p.Axes[0]) {
			r[1] = span{vec.At(y.first), y.count}
			p.rows(g, r, y.taps, body)
		}
		after(r)
	})
}

// windowsByRows calls body for each window, in parts that each have some rows.
func (p Pooling) windowsByRows(g *generator, channels int, body func(poolWindow)) {
	for _, y := range p.runs(p.Axes[0]) {
		region{1: {vec.At(y.first), y.count}, 3: {size: channels}}.cut(g.Parts, 1, ceilDiv(p.Axes[0].Out, g.schedule.Parts), func(r region) {
			g.samples(r, 1, func(r region) { p.rows(g, r, y.taps, body) })
		})
	}
}

// rows calls body for each window of some rows, which hold the same taps.
func (p Pooling) rows(g *generator, r region, y taps, body func(poolWindow)) {
	const unrolledVectors = 4
	size := [4]int{1, 1, 1, evenly(g.Vectors(r[3].size), unrolledVectors) * g.Lanes}
	r.cut(g.Tiles, 1, 1, func(r region) {
		for _, x := range p.runs(p.Axes[1]) {
			r[2] = span{vec.At(x.first), x.count}
			g.blocks(r, size, func(out region) {
				g.Section("pool window", func() { body(p.window(g, g.cells(out), y, x.taps)) })
			})
		}
	})
}

func (p Pooling) window(g *generator, outputs []cell, y, x taps) poolWindow {
	const unrolledTaps = 4
	unroll := [4]int{1: 1, 2: evenly(x.tapCount, unrolledTaps)}
	if x.tapCount <= unrolledTaps {
		unroll[1] = evenly(y.tapCount, unrolledTaps)
	}
	inside := region{{size: 1}, {vec.At(y.firstTap), y.tapCount}, {vec.At(x.firstTap), x.tapCount}}
	each := func(visit func(int, []cell)) {
		g.blocks(inside, unroll, func(taps region) {
			for i, c := range outputs {
				visit(i, p.inputs(c, taps))
			}
		})
	}
	return poolWindow{outputs, inside, 1 / float64(max(1, y.divisor*x.divisor)), each}
}

// inputs returns the cells that some taps of an output's window read.
func (p Pooling) inputs(output cell, taps region) (cells []cell) {
	taps.each(func(tap point, _ [3]int) {
		c := cell{at: output.at, lanes: output.lanes}
		c.at[1], c.at[2] = p.Axes[0].input(c.at[1], tap[1]), p.Axes[1].input(c.at[2], tap[2])
		cells = append(cells, c)
	})
	return cells
}

func (a PoolAxis) input(output, tap vec.Index) vec.Index {
	return vec.At(-a.Before).Add(output, a.Stride).Add(tap, a.Dilation)
}

// Pool takes the maximum or the mean of each window.
type Pool struct {
	Pooling
	In       View
	Epilogue Epilogue
}

// Bind takes the image.
func (p Pool) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	p.In, p.Epilogue = inputs[0], e
	return p
}

// Traits implements Core.
func (p Pool) Traits() Traits { return Traits{Sliding: p} }

// WeightUse implements Core.
func (Pool) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split cuts by rows, unless they are few.
func (p Pool) Split(_ target.Set, parts int) Schedule {
	return Schedule{Parts: parts, ByChannel: p.Axes[0].Out < 2*parts}
}

// Cycles implements Core.
func (p Pool) Cycles(set target.Set, _ int) float64 {
	y, x := p.Axes[0], p.Axes[1]
	return float64(y.Kernel * x.Kernel * vectorsIn(set, [4]int{0, y.Out, x.Out, p.Channels}))
}

// Slide implements Sliding.
func (p Pool) Slide() (origin, stride, span int) {
	a := p.Axes[0]
	return -a.Before, a.Stride, (a.Kernel-1)*a.Dilation + 1
}

// Band implements Sliding.
func (p Pool) Band(outputs, inputs int, padding [2]int) Core {
	a := &p.Axes[0]
	a.In, a.Out, a.Before, a.After = inputs, outputs, padding[0], min(a.After, padding[1])
	return p
}

func (p Pool) generate(g *generator) {
	reduce := func(w poolWindow) {
		for i := range w.outputs {
			if p.Max {
				w.outputs[i].value = g.Const(math.Inf(-1))
			} else {
				w.outputs[i].value = g.Const(0)
			}
		}
		lost := make([]vec.Value, len(w.outputs))
		for i := range lost {
			lost[i] = g.Const(0)
		}
		w.each(func(i int, inputs []cell) {
			for _, input := range inputs {
				p.include(g, w.outputs[i].value, lost[i], g.read(p.In, input))
			}
		})
		if !p.Max {
			for i, c := range w.outputs {
				w.outputs[i].value = g.Do(vec.Mul, c.value, g.Const(w.share))
			}
		}
		g.finish(p.Epilogue, w.outputs)
	}
	if channels := g.width(p.Epilogue, p.Channels); g.schedule.ByChannel || g.schedule.Parts <= 1 {
		p.windows(g, channels, reduce, func(region) {})
	} else {
		p.windowsByRows(g, channels, reduce)
	}
}

// longSum is a number of terms whose rounding errors float32 cannot afford.
const longSum = 1 << 12

func (p Pool) include(g *generator, total, lost, x vec.Value) {
	switch {
	case !p.Max && p.Axes[0].Kernel*p.Axes[1].Kernel > longSum:
		g.addCompensated(total, lost, x)
	case !p.Max:
		g.Update(total, vec.Add, total, x)
	default:
		g.updateMax(total, x)
	}
}

// updateMax keeps a NaN in either operand, where the instruction keeps it in one only.
func (g *generator) updateMax(total, x vec.Value) {
	if g.DropsNaN {
		g.Update(total, vec.Move, g.Do(vec.IfEqual, x, x, g.Do(vec.Max, x, total), x))
	} else {
		g.Update(total, vec.Max, x, total)
	}
}
