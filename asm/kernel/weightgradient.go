package kernel

import (
	"kiln/asm/isa"
	"kiln/asm/vec"
)

// WeightGradient correlates a convolution's input with the gradient of its
// output, over all of the kernel's samples. Its Result has the weights' axes.
type WeightGradient struct {
	Window    // with one phase
	In, Delta View
	// Accumulates says that the ending adds Result to a total, so that it may
	// run once for each block of positions.
	Accumulates bool
	Ending      Ending
}

func (w WeightGradient) product() (p product, size [4]int) {
	y, x := w.Axes[0][0], w.Axes[1][0]
	p = product{depth: [3]int{0, y.Count, x.Count}, slide: 2}
	p.a.depth, p.a.row, p.a.column = w.inputOf(w.In, y, x)
	p.b.depth, p.b.column = [3]int(w.Delta.Stride[:3]), 1
	return p, [4]int{y.Taps, x.Taps, w.Channels, w.Filters}
}

// Cycles estimates the arithmetic for one sample.
func (w WeightGradient) Cycles(set isa.Set) float64 {
	p, size := w.product()
	if p.depth[1]*p.depth[2] >= manyPositions {
		p.depth[0] = 1
		_, cycles := p.bestTile(set, size)
		return cycles * float64(w.Groups)
	}
	_, cycles := p.bestTile(set, size)
	return cycles * float64(w.Groups) / typicalSamples
}

// manyPositions are enough for one sample to pay for a pass over the weights.
const manyPositions = 64

func (w WeightGradient) generate(g *generator) {
	p, size := w.product()
	size[3] = g.Padded(w.Groups * w.Filters)
	p.prepare = func(cells []cell) { g.prefetchFar(w.Ending, cells) }
	g.schedule.ByChannel = true
	g.parts(whole(size), [4]int{3: g.filterGrain(w.Window)}, func(r region) {
		sum := func(positions region) {
			g.groups(w.Window, r, func(r region, channel vec.Index) {
				from, p := positions.origin(), p
				p.depth = [3]int{positions[0].size, positions[1].size, positions[2].size}
				p.b.base = g.at(w.Delta, from)
				p.a.base = g.at(w.In, point{1: vec.At(w.Axes[0][0].Origin), 2: vec.At(w.Axes[1][0].Origin), 3: channel})
				p.a.base = p.a.at(point{}, from)
				g.multiply(p, r, func(cells []cell) { g.finish(w.Ending, cells) })
			})
		}
		positions := whole([4]int{0, p.depth[1], p.depth[2]})
		if !w.Accumulates || p.depth[1]*p.depth[2] < manyPositions {
			sum(positions)
			return
		}
		rows, columns := band(positions, 4*(w.Channels+r[3].size))
		g.samples(positions, 1, func(sample region) { g.blocks(sample, [4]int{1: rows, 2: columns}, sum) })
	})
}
