//go:build linux || darwin

package kernel_test

import (
	"math"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

var skippingFamilies = []family{
	{"conv skipping zeros", 14, 0, skippingConv(longWindow)},
	{"conv skipping zeros in a grid of parts", 4, 0, inGrid(skippingConv(longWindow))},
	{"conv skipping zeros in the deepest loops", 2, 0, deepestSkippingConv},
	{"dense skipping zeros", 10, 0, skippingConv(longDense)},
	{"dense skipping zeros in wide panels", 10, 0, wideDense},
	{"weight gradient skipping zeros", 10, 0, skippingWeightGradient},
	{"weight gradient skipping zeros in a grid of parts", 3, 0, inItsOwnParts(skippingWeightGradient)},
}

// depthsAroundRuns lists sizes on either side of whole vectors, and of the 64 flags of a run.
func (p *problem) depthsAroundRuns() int {
	return p.sweep(1, p.Lanes+1, 63, 64, 65, 128, 2*p.Lanes, 200)
}

func (p *problem) filtersAroundPanels() int {
	return p.pick(3, p.Lanes, 4*p.Lanes, 7*p.Lanes-1, 13*p.Lanes+1)
}

// longWindow has at times more rows than are flagged at once.
func longWindow(p *problem) geometry {
	g := plainWindow(p)
	g.Channels, g.Filters = p.depthsAroundRuns(), p.filtersAroundPanels()
	if p.number%3 == 1 {
		g.slide(0, p.pick(1, 5), 1, 1, 1, 0)
		g.slide(1, p.pick(13, 51), 1, p.pick(1, 2), 1, 0)
	}
	p.counts = []int{1, p.schedule.Microbatch + 2}
	return g
}

func longDense(p *problem) geometry {
	p.schedule.Microbatch = p.pick(1, 2, 5, 32, 53)
	return square(1, 1, p.pick(1, 1, 2), p.depthsAroundRuns(), p.filtersAroundPanels())
}

// rectified is an input with no zeros, some, or nothing else. One of its values is at times NaN, which must not be skipped.
func (p *problem) rectified(g geometry) *array {
	in, share := p.input(g, plan.NHWC, plan.NHWC, plan.Packed), []float64{0.5, 0, 0.5, 0.95, 0.5, 1, 0.5}[p.number%7]
	in.fill(func() float64 {
		x := 2*p.values.Float64() - 1
		if p.values.Float64() < share {
			return math.Copysign(0, x)
		}
		return x
	})
	if p.number%4 == 2 && in.memory != nil {
		in.put(position{3: g.Channels - 1}, math.NaN())
	}
	return in
}

func (p *problem) convolutionSkippingZeros(g geometry) kernel.Conv {
	c := p.convolution(g, p.rectified(g), p.anyEpilogue(kernel.Result, g.outSize()))
	c.Skipping = kernel.NewSkipping(p.Set, 0.25, g.Filters)
	return c
}

func skippingConv(window func(*problem) geometry) func(*problem) {
	return func(p *problem) { p.run(p.convolutionSkippingZeros(window(p))) }
}

// deepestSkippingConv repeats on every axis of the parts, the blocks, the panels and the runs.
func deepestSkippingConv(p *problem) {
	g := square(8, 16, 4, 256, 16*p.Lanes)
	p.schedule, p.counts = kernel.Schedule{Parts: 2, Microbatch: 2}, []int{2}
	if p.number == 1 {
		g, p.counts = square(4, 200, 4, 256, 3), []int{1}
		p.schedule = kernel.Schedule{Microbatch: 2, Grid: [4]int{0, 2, 100, p.Lanes}}
	}
	p.run(p.convolutionSkippingZeros(g))
}

func wideDense(p *problem) {
	c := p.convolutionSkippingZeros(longDense(p))
	widen := kernel.WidePanels{Window: c.Window, Panel: c.Skipping.Panel}
	wide := p.intermediate("wide", widen.Size(), plan.NHWC)
	copying := widen.Bind(widen.Size(), []kernel.View{c.Weights}, stores(kernel.Write{To: wide.View, Value: kernel.Result}))
	wide.Far = c.Weights.Far
	c.Wide, c.Weights = true, wide.View
	p.run(copying, c)
}

func skippingWeightGradient(p *problem) {
	g, samples := longDense(p), p.pick(2, 31, 64, 65, 150)
	p.counts = []int{1, samples - 1, samples}
	w := p.correlation(g, p.rectified(g))
	w.Accumulates, w.Skipping, w.Samples = false, kernel.NewSkipping(p.Set, 0.25, g.Filters), samples
	p.run(w)
}
