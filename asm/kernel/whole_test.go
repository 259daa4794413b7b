//go:build linux || darwin

package kernel_test

import (
	"math"

	"kiln/asm/kernel"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

// wholeWindow is any window with a whole tiling, in one piece or several.
func wholeWindow(p *problem) geometry {
	for {
		g := []func(*problem) geometry{tiledWindow, piecedWindow}[p.between(0, 1)](p)
		if p.number%2 == 0 {
			g = square(p.between(3, 9), p.between(3, 9), 3, g.Channels, g.Filters)
			g.tiling = kernel.Tiling{Outputs: [2]int{4, p.between(1, 4)}, Taps: g.taps}
		}
		for axis, points := range g.tiling.Points() {
			g.tiling.Outputs[axis] = max(1, g.tiling.Outputs[axis]-max(0, points-kernel.MaxWholePoints))
		}
		g.tiling.Whole = true
		if points := g.tiling.Points(); max(points[0], points[1]) > kernel.MaxWholePoints {
			continue
		}
		if input, weight := g.tiling.Largest(255, 127); input+weight <= math.MaxInt16 {
			return g
		}
	}
}

// wholeWinograd multiplies the ends of the ranges, whose transforms are the largest.
func wholeWinograd(p *problem) {
	g, f := wholeWindow(p), format{vec.DotShorts, 2}
	if p.VNNI {
		f.dot = vec.DotAddShorts
	}
	either := func(a, b float64) numbers { return func(int) float64 { return []float64{a, b}[p.values.IntN(2)] } }
	end := p.exactly(g.outSize())
	multiplied := sink{end.Epilogue, func(at position, sum float64) { end.take(at, float64(int32(int(sum)<<g.tiling.LostBits()))) }}
	direct := p.narrowConvolution(g, f, p.input(g), either(0, 255), either(-127, 127), multiplied)
	points := g.tiling.Points()
	transformed := p.intermediate("transformed", plan.Size{points[0], points[1], g.tiling.Pieces(g.Window) * g.Channels, g.Filters}, plan.Panels)
	transform := kernel.WinogradWeights{Window: g.Window, Tiling: g.tiling, From: direct.Weights, Epilogue: stores(transformed.takes(kernel.Result))}
	direct.Weights = transformed.View
	p.run(transform, kernel.Winograd{Conv: direct, Tiling: g.tiling})
	if p.VNNI && g.tiling.Pieces(g.Window) == 1 && g.Channels > 2 && p.number%3 > 0 {
		cross := kernel.CrossedWeights{Size: transformed.Size, From: transformed.View}
		crossed := p.intermediate("crossed", cross.ResultSize(), plan.Panels)
		cross.Epilogue, direct.Weights = stores(crossed.takes(kernel.Result)), crossed.View
		p.run(transform, cross, kernel.Winograd{Conv: direct, Tiling: g.tiling, Crossed: true})
	}
}

func narrowPool(p *problem) {
	g, f := p.pooling(), p.format()
	larger := map[vec.Op]vec.Op{vec.DotBytes: vec.MaxBytes, vec.DotSignedBytes: vec.MaxSignedBytes, vec.DotShorts: vec.MaxShorts}[f.dot]
	inWords := func(name string, size plan.Size) *array {
		size[3] = p.Padded(size[3]) / f.perWord
		a := p.array(name, size, plan.Packed)
		a.holdIntegers(func() float64 { return f.pack(p.integers(-128, 127)) })
		a.View.PerWord = f.perWord
		return a
	}
	in, out := inWords("words", g.in.Size), inWords("maxima", g.out)
	p.run(kernel.NarrowPool{Pool: kernel.Pool{Pooling: g.Pooling, In: in.View, Epilogue: stores(out.takes(kernel.Result))}, Larger: larger})
	p.solve = func() {
		g.Max = false // so that it lists all the cells
		p.each(out.Size, func(at position) {
			cells, _ := g.shares(at)
			word := f.pack(func(i int) float64 {
				largest := -128.0
				for _, cell := range cells {
					largest = max(largest, f.number(in.get(cell), i, true))
				}
				return largest
			})
			out.set(at, out.value(uint32(word)))
		})
	}
}
