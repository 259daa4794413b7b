//go:build linux || darwin

package kernel_test

import (
	"slices"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// winogradPrecision is coarser than direct convolution's: the transforms magnify rounding.
const winogradPrecision = 5e-5

// tiledWindow sweeps the number of points along one axis, with outputs that end
// just before, on and just after the edge of a tile.
func tiledWindow(p *problem) geometry {
	g := square(1, 1, 1, p.pick(1, 3, p.Lanes, p.Lanes+1, 2*p.Lanes+1), p.pick(p.edges()[:7]...))
	swept, points := p.between(0, 1), [2]int{}
	points[swept] = 2 + p.number%(kernel.MaxPoints-1)
	points[1-swept] = p.between(1, kernel.MaxPoints)
	if !p.Assembly {
		points[1-swept] = p.between(1, 3)
	}
	for axis, n := range points {
		taps := p.between(min(2, n), max(min(2, n), n-1))
		outputs := n + 1 - taps
		g.slide(axis, max(1, outputs*p.between(1, 2+2*axis)+p.between(-1, 1)), taps, 1, p.pick(1, 1, 1, 1, 1, 2), p.between(0, taps/2))
		g.Axes[axis], g.tiling.Outputs[axis], g.tiling.Taps[axis] = g.Axes[axis][0].Subgrids(), outputs, taps
	}
	return g
}

func tiledGroups(p *problem) geometry {
	g := []func(*problem) geometry{tiledWindow, piecedWindow}[p.number%2](p)
	g.Groups, g.Channels, g.Filters = p.pick(2, 3), p.Lanes*p.pick(1, 2), p.Lanes*p.pick(1, 2, 5)
	return g
}

// dilatedSignal has subgrids of one length or of two, and some have more subgrids than a block has tiles.
func dilatedSignal(p *problem) geometry {
	g := square(1, 1, 1, p.pick(3, p.Lanes+1), p.pick(p.edges()[:7]...))
	taps, dilation := p.between(2, 4), p.sweep(2, 5, 16, 40)
	g.slide(1, dilation*p.between(1, 7)+p.pick(0, 1, dilation-1), taps, 1, dilation, p.pick(0, dilation*(taps-1)))
	g.tiling = kernel.Tiling{Outputs: [2]int{1, p.between(2, 4)}, Taps: [2]int{1, taps}}
	return g
}

// piecedWindow is strided, or has more taps than its tiles, or both.
func piecedWindow(p *problem) geometry {
	g := square(1, 1, 1, p.pick(1, 3, p.Lanes+1), p.pick(p.edges()[:7]...))
	for axis := range g.Axes {
		taps, stride := p.between(1+axis, 3+5*axis), p.between(1, 2+axis)
		g.slide(axis, p.between(1, 5+4*axis), taps, stride, 1, p.between(0, taps/2))
		g.tiling.Outputs[axis], g.tiling.Taps[axis] = p.between(1, 2+axis), p.between(2, 2+axis)
	}
	return g
}

// piecedSubgrids is the gradient of a strided window, whose subgrids have taps of their own.
func piecedSubgrids(p *problem) geometry {
	for {
		g := p.inSubgrids(piecedWindow(p))
		if !slices.ContainsFunc(slices.Concat(g.Axes[:]...), func(a kernel.Axis) bool { return a.Taps == 0 }) {
			return g
		}
	}
}

// planarWindow has few channels, and rows on either side of a block's length.
func planarWindow(p *problem) geometry {
	g := piecedWindow(p)
	g.Channels, g.tiling.Outputs[1], g.tiling.Taps[1], g.tiling.Planar = p.pick(1, 3), 1, 1, true
	g.slide(1, p.sweep(8, 31, 32, 33, 67), g.taps[1], p.between(1, 3), 1, p.between(0, g.taps[1]/2))
	return g
}

func (p *problem) tiledInput(g geometry) *array {
	if g.tiling.Planar {
		return p.input(g, plan.NCHW)
	}
	return p.input(g)
}

// deepTiledWindow has more tiles than one block holds, or more weights than L2 does.
func deepTiledWindow(p *problem) geometry {
	g := []geometry{square(23, 29, 3, 5, 3), square(3, 3, 3, 163, 67)}[p.number]
	g.tiling, p.counts = kernel.Tiling{Outputs: [2]int{2, 2}, Taps: g.taps}, []int{1, 4}
	return g
}

// winograd runs on what WinogradWeights makes, so each checks the other.
func winograd(window func(*problem) geometry) func(*problem) {
	return func(p *problem) {
		g := window(p)
		direct, points := p.convolution(g, p.tiledInput(g), p.anyEpilogue(kernel.Result, g.outSize())), g.tiling.Points()
		direct.Window, _ = direct.InPhases()
		g.Window = direct.Window
		transformed := p.intermediate("transformed", plan.Size{points[0], points[1], g.tiling.Pieces(g.Window) * g.Channels, g.Groups * g.Filters}, plan.Panels)
		transform := kernel.WinogradWeights{
			Window: g.Window, Tiling: g.tiling, From: direct.Weights, Epilogue: stores(transformed.takes(kernel.Result)),
		}
		transformed.Far = direct.Weights.Far
		direct.Weights, p.precision = transformed.View, winogradPrecision
		p.run(transform, kernel.Winograd{Conv: direct, Tiling: g.tiling})
	}
}

func winogradGradient(window func(*problem) geometry) func(*problem) {
	return func(p *problem) {
		g := window(p)
		p.precision = winogradPrecision
		direct := p.correlation(g, p.tiledInput(g))
		direct.Window, _ = direct.InPhases()
		p.run(kernel.WinogradGradient{WeightGradient: direct, Tiling: g.tiling})
	}
}

// rawWinograd has few enough tiles to sum in registers, or more, and channels
// on either side of the number that it transforms at a time.
func rawWinograd(p *problem) {
	g := tiledWindow(p)
	g.Channels = p.pick(1, 31, 32, 33, 67)
	if p.number%2 == 0 {
		p.schedule.Microbatch = 1
		for axis, outputs := range g.tiling.Outputs {
			g.slide(axis, outputs+axis*p.between(0, 1), g.taps[axis], 1, 1, 0)
		}
	}
	p.precision, p.counts = winogradPrecision, []int{1, 4}
	p.run(kernel.Winograd{Conv: p.convolution(g, p.input(g), p.anyEpilogue(kernel.Result, g.outSize())), Tiling: g.tiling, Raw: true})
}
