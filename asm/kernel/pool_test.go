//go:build linux || darwin

package kernel_test

import (
	"math"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

type pooling struct {
	kernel.Pooling
	in  *array
	out plan.Size
}

// pooling has windows that overlap, tile the image or leave gaps, and a last one that may overhang.
func (p *problem) pooling() pooling {
	g := kernel.Pooling{Channels: p.sweep(p.edges()...), Max: p.coin(), SkipPadding: p.coin()}
	tiles := p.number%3 == 0
	for axis := range g.Axes {
		a := kernel.PoolAxis{Kernel: p.pick(1, 2, 2, 3, 3, 4, 5), Stride: p.between(1, 3), Dilation: p.pick(1, 1, 2)}
		if tiles {
			a.Stride, a.Dilation = a.Kernel, 1
		}
		span := (a.Kernel-1)*a.Dilation + 1
		a.In, a.Before, a.After = span+p.between(0, 6), p.between(0, min(1+axis, a.Kernel/2)), p.between(0, a.Kernel/2)
		room := a.Before + a.In + a.After - span
		a.Out = room/a.Stride + 1
		if room%a.Stride > 0 && a.Out*a.Stride < a.Before+a.In && (tiles || p.coin()) {
			a.Out++
		}
		g.Axes[axis] = a
	}
	in := p.output("in", plan.Size{0, g.Axes[0].In, g.Axes[1].In, g.Channels}, plan.NHWC)
	in.fill(func() float64 { return float64(p.values.IntN(7) - 4) }) // so that maxima tie, and some are negative
	return pooling{g, in, plan.Size{0, g.Axes[0].Out, g.Axes[1].Out, g.Channels}}
}

// shares returns the cells that make an output, and the part that each has in it.
func (g pooling) shares(out position) (cells []position, share float64) {
	y, x, divisor := g.Axes[0], g.Axes[1], 0
	for i := range y.Kernel {
		for j := range x.Kernel {
			row, column := out[1]*y.Stride-y.Before+i*y.Dilation, out[2]*x.Stride-x.Before+j*x.Dilation
			if row >= 0 && row < y.In && column >= 0 && column < x.In {
				cells, divisor = append(cells, position{out[0], row, column, out[3]}), divisor+1
			} else if !g.SkipPadding && row < y.In+y.After && column < x.In+x.After {
				divisor++
			}
		}
	}
	if !g.Max {
		return cells, 1 / float64(divisor)
	}
	first := cells[0]
	for _, cell := range cells {
		if g.in.get(cell) > g.in.get(first) || math.IsNaN(g.in.get(cell)) {
			first = cell
		}
	}
	return []position{first}, 1
}

func pool(p *problem) {
	g := p.pooling()
	end := p.anyEpilogue(kernel.Result, g.out)
	p.run(kernel.Pool{Pooling: g.Pooling, In: g.in.View, Epilogue: end.Epilogue})
	p.solve = func() {
		g.in.put(position{0, g.in.Size[1] / 2, g.in.Size[2] / 2, 0}, math.NaN())
		p.each(g.out, func(out position) {
			cells, share := g.shares(out)
			sum := 0.0
			for _, cell := range cells {
				sum += share * g.in.get(cell)
			}
			end.take(out, sum)
		})
	}
}

// longMean adds one value so often that a plain float32 sum would drift.
func longMean(p *problem) {
	const rows, columns, value = 151, 149, 0.9
	size := plan.Size{0, 1, 1, p.sweep(p.Lanes+1, 1)}
	in, end := p.array("in", plan.Size{0, rows, columns, size[3]}, plan.NHWC), p.stored(kernel.Result, size, plan.NHWC)
	in.fill(func() float64 { return value })
	g := kernel.Pooling{Channels: size[3]}
	for axis, n := range []int{rows, columns} {
		g.Axes[axis] = kernel.PoolAxis{In: n, Out: 1, Kernel: n, Stride: n, Dilation: 1}
	}
	p.counts, p.precision = []int{2}, 3e-7
	p.run(kernel.Pool{Pooling: g, In: in.View, Epilogue: end.Epilogue})
	p.solve = func() { p.each(size, func(at position) { end.take(at, value) }) }
}

func poolGradient(p *problem) {
	g := p.pooling()
	maxima, delta := p.output("maxima", g.out, plan.NHWC), p.output("delta", g.out, plan.NHWC)
	var end sink
	if g.Tiles() {
		end = p.anyEpilogue(kernel.Result, g.in.Size)
	} else {
		end = p.accumulated(g.in.Size, plan.NHWC)
	}
	p.run(kernel.PoolGradient{Pooling: g.Pooling, In: g.in.View, Out: maxima.View, Delta: delta.View, Epilogue: end.Epilogue})
	p.solve = func() { g.solveGradient(p, maxima, delta, end) }
}

// gatheredPoolGradient runs on what PoolWinners makes, so each checks the other.
func gatheredPoolGradient(p *problem) {
	g := p.pooling()
	g.Max = true
	padded := func(name string) *array {
		t := plan.Tensor{Name: name, Size: g.out}
		for axis, a := range g.Axes {
			first, last := a.Reach()
			t.Reach(axis, first, last)
		}
		return p.place(t)
	}
	maxima, delta, winners := p.output("maxima", g.out, plan.NHWC), padded("delta"), padded("winners")
	winners.fill(func() float64 { return 0 })
	for i := range winners.free {
		winners.free[i] = true
	}
	end := p.anyEpilogue(kernel.Result, g.in.Size)
	p.run(kernel.PoolWinners{Pooling: g.Pooling, In: g.in.View, Maxima: maxima.View, Epilogue: stores(winners.takes(kernel.Result))},
		kernel.GatheredPoolGradient{Pooling: g.Pooling, Delta: delta.View, Winners: winners.View, Epilogue: end.Epilogue})
	p.solve = func() { g.solveGradient(p, maxima, delta, end) }
}

func (g pooling) solveGradient(p *problem, maxima, delta *array, end sink) {
	gradient := make([]float64, len(g.in.memory))
	p.each(g.out, func(out position) {
		cells, share := g.shares(out)
		maxima.put(out, g.in.get(cells[0]))
		for _, cell := range cells {
			gradient[g.in.index(cell)] += share * delta.get(out)
		}
	})
	p.each(g.in.Size, func(at position) { end.take(at, gradient[g.in.index(at)]) })
}
