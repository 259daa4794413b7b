//go:build linux || darwin

package kernel_test

import (
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

// geometry is a window, with the sizes of its output and of its weights.
type geometry struct {
	kernel.Window
	out, taps [2]int
	tiling    kernel.Tiling
}

func (g geometry) outSize() plan.Size { return plan.Size{0, g.out[0], g.out[1], g.Groups * g.Filters} }

func (g geometry) weightSize() plan.Size {
	return plan.Size{g.taps[0], g.taps[1], g.Channels, g.Groups * g.Filters}
}

func (g *geometry) slide(axis, count, taps, stride, dilation, before int) {
	g.out[axis], g.taps[axis] = count, taps
	g.Axes[axis] = []kernel.Axis{{Count: count, Step: 1, Origin: -before, Stride: stride, Dilation: dilation, Taps: taps, TapStep: 1}}
}

// square is a window of stride 1.
func square(rows, columns, taps, channels, filters int) geometry {
	g := geometry{Window: kernel.Window{Groups: 1, Channels: channels, Filters: filters}}
	g.slide(0, rows, taps, 1, 1, 0)
	g.slide(1, columns, taps, 1, 1, 0)
	return g
}

func plainWindow(p *problem) geometry {
	g := square(1, 1, 1, p.pick(1, 2, 3, 5, p.Lanes, p.Lanes+1), p.sweep(p.edges()...))
	for axis, count := range [2]int{p.pick(1, 2, 3, 5, 7), p.pick(1, 2, 5, 6, 7, 8, 9, 13, 17)} {
		taps := p.pick(1, 2, 3, 3, 5, 7-4*(1-axis))
		g.slide(axis, count, taps, p.pick(1, 1, 2, 3), p.pick(1, 1, 2), p.between(0, taps/2))
	}
	return g
}

func groupedWindow(p *problem) geometry {
	g := plainWindow(p)
	g.Groups, g.Channels, g.Filters = p.sweep(2, 3, 5), p.Lanes*p.pick(1, 2), p.Lanes*p.pick(1, 2, 3)
	return g
}

func (g geometry) depthwise() geometry {
	g.Depthwise, g.Channels = true, 1
	return g
}

func depthwiseWindow(p *problem) geometry { return plainWindow(p).depthwise() }

// pairedSingleWindow has filters for half a vector or fewer, in rows of odd and even length.
func pairedSingleWindow(p *problem) geometry {
	g := square(p.between(1, 3), 1, p.between(1, 3), p.pick(1, 3, 4), p.sweep(1, p.Lanes/2-1, p.Lanes/2))
	g.slide(1, p.sweep(16, 17, 31, 66), p.pick(3, 4, 5), p.pick(1, 1, 2), 1, p.between(0, 1))
	return g
}

func pairedDepthwiseWindow(p *problem) geometry { return pairedSingleWindow(p).depthwise() }

func pairedWindow(p *problem) geometry {
	g := pairedSingleWindow(p)
	if p.number%5 == 4 {
		g.Axes[1][0].Stride, g.Axes[1][0].Dilation = 1, 2
		g.Axes[1] = g.Axes[1][0].Subgrids()
	}
	return g
}

func wideWindow(p *problem) geometry {
	p.counts = []int{1, 2}
	return square(p.sweep(37, 2), p.sweep(41, 1031), 2, 9, 17)
}

// subgridWindow is the gradient of a strided window: each subgrid takes some of
// the taps, backwards, and a subgrid may have none.
func subgridWindow(p *problem) geometry {
	return p.inSubgrids([]func(*problem) geometry{plainWindow, depthwiseWindow, plainWindow, groupedWindow}[p.number%4](p))
}

func (p *problem) inSubgrids(g geometry) geometry {
	for axis := range g.Axes {
		step, taps := p.between(1+axis, 3), p.between(1, 4)
		g.Axes[axis], g.taps[axis] = nil, taps
		for first := range min(step, g.out[axis]) {
			a := kernel.Axis{Count: (g.out[axis] - first + step - 1) / step, First: first, Step: step, Stride: 1, Dilation: 1}
			a.Taps = (taps - first + step - 1) / step
			if a.Taps > 0 {
				a.Origin, a.FirstTap, a.TapStep = 1-a.Taps, first+(a.Taps-1)*step, -step
			}
			g.Axes[axis] = append(g.Axes[axis], a)
		}
	}
	return g
}

// repeatedWindow is the gradient of windows that do not overlap, on either axis or both.
func repeatedWindow(p *problem) geometry {
	g := []func(*problem) geometry{plainWindow, depthwiseWindow, groupedWindow}[p.between(0, 2)](p)
	for axis := range g.Axes {
		if count, repeat := p.pick(1, 2, 3), p.pick(2, 3, 5); p.number%3 != axis {
			g.out[axis], g.taps[axis] = count*repeat, repeat
			g.Axes[axis] = []kernel.Axis{{Count: count, Step: repeat, Stride: 1, Dilation: 1, Taps: 1, TapStep: 1, Repeat: repeat}}
		}
	}
	return g
}

// input holds just the positions that the window reads.
func (p *problem) input(g geometry, layouts ...plan.Layout) *array {
	t := plan.Tensor{Name: "in", Size: plan.Size{0, 1, 1, g.Groups * g.Channels}}
	if g.Depthwise {
		t.Size[3] = g.Filters
	} else if len(layouts) > 0 {
		t.Layout = layouts[p.shapes.IntN(len(layouts))]
	}
	for axis, subgrids := range g.Axes {
		for _, a := range subgrids {
			if first, last := a.Reach(); a.Taps > 0 {
				t.Halo[axis][0], t.Size[1+axis] = max(t.Halo[axis][0], -first), max(t.Size[1+axis], last+1)
			}
		}
	}
	return p.place(t)
}

// link is one tap of one output, along an axis.
type link struct{ input, tap int }

// links lists, for each output along an axis, what it sums.
func (g geometry) links(axis int) [][]link {
	links := make([][]link, g.out[axis])
	for _, a := range g.Axes[axis] {
		for repeat := range max(a.Repeat, 1) {
			for i := range a.Count {
				out := a.First + repeat + i*a.Step
				for t := range a.Taps {
					links[out] = append(links[out], link{a.Origin + i*a.Stride + t*a.Dilation, a.FirstTap + repeat + t*a.TapStep})
				}
			}
		}
	}
	return links
}

// products returns a function that visits each tap of an output, with its first channel's input and weight.
func (g geometry) products() func(out position, visit func(input, weight position)) {
	rows, columns := g.links(0), g.links(1)
	return func(out position, visit func(input, weight position)) {
		first := out[3] / g.Filters * g.Channels
		if g.Depthwise {
			first = out[3]
		}
		for _, y := range rows[out[1]] {
			for _, x := range columns[out[2]] {
				visit(position{out[0], y.input, x.input, first}, position{y.tap, x.tap, 0, out[3]})
			}
		}
	}
}

func (p *problem) convolution(g geometry, in *array, end sink) kernel.Conv {
	return p.convolutionBy(g, in, p.array("weights", g.weightSize(), plan.Panels), end, func(a, b float64) float64 { return a * b })
}

func (p *problem) convolutionBy(g geometry, in, weights *array, end sink, multiply func(a, b float64) float64) kernel.Conv {
	products := g.products()
	weights.Far = weights.Far || p.pick(0, 0, 1) == 1
	p.solve = func() {
		p.each(g.outSize(), func(out position) {
			sum := 0.0
			products(out, func(input, weight position) {
				x, w := in.want[in.index(input):], weights.want[weights.index(weight):]
				for c := range g.Channels {
					sum += multiply(x[c*in.Stride[3]], w[c*weights.Stride[2]])
				}
			})
			end.take(out, sum)
		})
	}
	return kernel.Conv{Window: g.Window, In: in.View, Weights: weights.View, Epilogue: end.Epilogue}
}

var anyLayout = []plan.Layout{plan.NHWC, plan.NHWC, plan.NCHW, plan.Packed}

func (p *problem) convolve(g geometry) {
	in := p.input(g, anyLayout...)
	if g.Groups > 1 { // a group's lanes end where the next one's start
		p.run(p.convolution(g, in, p.stored(kernel.Result, g.outSize(), plan.NHWC)))
	} else {
		p.run(p.convolution(g, in, p.anyEpilogue(kernel.Result, g.outSize())))
	}
}

func conv(window func(*problem) geometry) func(*problem) {
	return func(p *problem) { p.convolve(window(p)) }
}

func dense(p *problem) {
	p.schedule.Microbatch = p.pick(1, 2, 4, 5, 8, 9, 14, 15, 29, 32)
	p.convolve(square(1, 1, 1, p.pick(1, 2, 15, 16, 17, 24, 25, 67), p.sweep(p.edges()...)))
}

// stackedWindow ends its filters with half a vector or less, and has channels and
// taps on either side of the words that are loaded together.
func stackedWindow(p *problem) geometry {
	g := plainWindow(p)
	g.Channels, g.Filters = p.pick(1, 3, 4, 6, 7, 21), p.Lanes*p.between(0, 4)+p.sweep(2, p.Lanes/4, p.Lanes/4+1, p.Lanes/2, p.Lanes/2+1)
	return g
}

func denseGradient(p *problem) {
	size, filters := plan.Size{0, p.pick(1, 1, 3), p.pick(1, 2), p.sweep(p.edges()...)}, p.pick(p.edges()...)
	delta, weights := p.array("delta", plan.Size{0, 1, 1, filters}, plan.NHWC), p.array("weights", plan.Size{size[1], size[2], size[3], filters}, plan.Panels)
	share, sums := p.Lanes*p.pick(2, 3, 10), size
	sums[1] *= (filters + share - 1) / share
	end := p.anyEpilogue(kernel.Result, sums)
	p.solve = func() {
		p.each(sums, func(at position) {
			sum, first := 0.0, at[1]/size[1]*share
			for f := first; f < min(first+share, filters); f++ {
				sum += delta.get(position{at[0], 0, 0, f}) * weights.get(position{at[1] % size[1], at[2], at[3], f})
			}
			end.take(at, sum)
		})
	}
	p.run(kernel.DenseGradient{Size: size, Filters: filters, Share: share, Delta: delta.View, Weights: weights.View, Epilogue: end.Epilogue})
}

// denseWindow is the whole of an image, as a dense layer's is after flatten.
func denseWindow(p *problem) geometry {
	g := square(1, 1, p.between(2, 5), p.pick(3, p.Lanes+1), p.sweep(p.edges()...))
	p.schedule.Parts = p.pick(2, 4)
	return g
}

// registerTile takes every number of positions up to more than there are registers.
func registerTile(p *problem) {
	columns := 1 + p.number
	if !p.Assembly {
		columns = 1 + 2*p.number
	}
	p.schedule = kernel.Schedule{}
	p.convolve(square(1, columns, p.pick(1, 1, 3), 7, p.Lanes*p.between(1, 5)))
}

// largeConv has weights that are prefetched, or an image that is cut into bands.
func largeConv(p *problem) {
	p.schedule, p.counts = kernel.Schedule{Microbatch: 3}, []int{4}
	p.convolve([]geometry{square(1, 2, 1, 301, 577), square(43, 47, 2, 5, 17), square(1, 2111, 1, 5, 17)}[p.number])
}

func (p *problem) correlation(g geometry, in *array) kernel.WeightGradient {
	delta, products, accumulates := p.output("delta", g.outSize(), plan.NHWC), g.products(), p.coin() || g.out[0]*g.out[1] > 1000
	var end sink
	if accumulates || p.coin() { // as an update does, which shows any weight that two parts make
		end = p.accumulated(g.weightSize(), plan.Panels)
	} else {
		end = p.stored(kernel.Result, g.weightSize(), plan.Panels)
	}
	p.solve = func() {
		size := g.weightSize()
		sums := make([]float64, plan.Count(size))
		from := func(at position) []float64 { return sums[((at[3]*size[0]+at[0])*size[1]+at[1])*size[2]+at[2]:] }
		p.each(g.outSize(), func(out position) {
			d := delta.get(out)
			products(out, func(input, weight position) {
				x, sum := in.want[in.index(input):], from(weight)
				for c := range g.Channels {
					sum[c] += x[c*in.Stride[3]] * d
				}
			})
		})
		p.each(size, func(at position) { end.take(at, from(at)[0]) })
	}
	return kernel.WeightGradient{Window: g.Window, In: in.View, Delta: delta.View, Accumulates: accumulates, Epilogue: end.Epilogue}
}

func weightGradient(window func(*problem) geometry) func(*problem) {
	return func(p *problem) {
		p.counts = []int{1, 3, 4, 9} // the depth is unrolled over up to four samples
		g := window(p)
		p.run(p.correlation(g, p.input(g, anyLayout...)))
	}
}
