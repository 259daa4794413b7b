//go:build linux || darwin

package kernel_test

import (
	"math"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/vec"
	"kiln/gen/compiler/plan"
)

var (
	integerFamilies = []family{
		{"integer conv", 14, 0, narrowConv(plainWindow)},
		{"integer conv in pairs of columns", 5, 0, narrowConv(pairedWindow)},
		{"stacked integer conv", 8, 0, narrowConv(stackedWindow)},
		{"integer sums at the extremes", 4, 0, extremeSums},
		{"whole Winograd", 14, 0, wholeWinograd},
		{"pool of integers", 8, 0, narrowPool},
		{"narrowing to integers", 14, 0, narrowing},
	}
	bfloat16Families = []family{
		{"bfloat16 conv", 14, 0, narrowConv(plainWindow)},
		{"bfloat16 conv in pairs of columns", 5, 0, narrowConv(pairedWindow)},
		{"bfloat16 conv in subgrids", 4, 0, narrowConv(func(p *problem) geometry { return p.inSubgrids(plainWindow(p)) })},
		{"narrowing to bfloat16", 14, 0, narrowing},
	}
)

// format is how an instruction set holds narrow numbers in a word.
type format struct {
	dot     vec.Op
	perWord int
}

func (p *problem) format() format {
	switch {
	case p.BF16:
		return format{vec.DotBF16, 2}
	case p.VNNI:
		return format{vec.DotBytes, 4}
	case p.SDOT:
		return format{vec.DotSignedBytes, 4}
	}
	return format{vec.DotShorts, 2}
}

// pack makes a word of numbers that the format holds exactly.
func (f format) pack(number func(i int) float64) float64 {
	word, bits := uint32(0), 32/f.perWord
	for i := range f.perWord {
		x := number(i)
		code := uint32(int32(x)) << (32 - bits)
		if f.dot == vec.DotBF16 {
			code = math.Float32bits(float32(x)) &^ 0xffff
		}
		word |= code >> (32 - bits*(i+1))
	}
	return float64(word)
}

// number returns one of a word's numbers. An input's bytes are unsigned, for DotBytes.
func (f format) number(word float64, i int, input bool) float64 {
	bits := 32 / f.perWord
	code := uint32(int32(word)) >> (bits * i) << (32 - bits)
	switch {
	case f.dot == vec.DotBF16:
		return float64(math.Float32frombits(code))
	case f.dot == vec.DotBytes && input:
		return float64(code >> 24)
	}
	return float64(int32(code) >> (32 - bits))
}

// multiplyNarrow runs a convolution whose channels count words.
func (p *problem) multiplyNarrow(g geometry, input, weight func(int) float64, end sink) {
	p.run(p.narrowConvolution(g, p.format(), p.input(g, anyLayout...), input, weight, end))
}

func (p *problem) narrowConvolution(g geometry, f format, in *array, input, weight func(int) float64, end sink) kernel.Conv {
	weights := p.array("weights", g.weightSize(), plan.Panels)
	in.holdIntegers(func() float64 { return f.pack(input) })
	weights.holdIntegers(func() float64 { return f.pack(weight) })
	c := p.convolutionBy(g, in, weights, end, func(a, b float64) (sum float64) {
		for i := range f.perWord {
			sum += f.number(a, i, true) * f.number(b, i, false)
		}
		return sum
	})
	c.Dot = f.dot
	return c
}

func (a *array) holdIntegers(next func() float64) {
	a.integers = true
	for i, word := range a.memory {
		a.want[i] = a.value(word)
	}
	a.fill(next)
}

// exactly stores integer sums as they are.
func (p *problem) exactly(size plan.Size) sink {
	out := p.output("out", size, p.paddedOrPacked())
	out.holdIntegers(p.integers(-9, 9).first)
	return sink{stores(out.takes(kernel.Result)), out.set}
}

type numbers func(int) float64

func (n numbers) first() float64 { return n(0) }

func (p *problem) integers(low, high int) numbers {
	return func(int) float64 { return float64(low + p.values.IntN(high-low+1)) }
}

func narrowConv(window func(*problem) geometry) func(*problem) {
	return func(p *problem) {
		g, input, weight := window(p), p.integers(-128, 255), p.integers(-127, 127)
		p.schedule.Microbatch = p.pick(1, 2, 9)
		p.counts = []int{1, p.schedule.Microbatch + 5}
		switch {
		case p.BF16:
			normal := func(int) float64 { return p.values.NormFloat64() }
			p.multiplyNarrow(g, normal, normal, p.anyEpilogue(kernel.Result, g.outSize()))
		case p.number%3 == 0:
			p.multiplyNarrow(g, input, weight, p.anyEpilogue(kernel.Result.Apply(vec.ToFloat, 0), g.outSize()))
		default:
			p.multiplyNarrow(g, input, weight, p.exactly(g.outSize()))
		}
	}
}

// extremeSums would saturate 16 bits at every step, and ends at sums that
// float32 cannot hold. Every set must give the same, exact, number.
func extremeSums(p *problem) {
	const channels, taps = 516, 3
	f, x, w := p.format(), p.sweep(255, 255, 255, 1), p.sweep(-127, 127, -127, -127)
	if f.dot == vec.DotSignedBytes && x > 127 {
		x = -128
	}
	g := square(1, p.sweep(1, 3, 17, 2), taps, channels/f.perWord, p.sweep(p.Lanes+1, 3*p.Lanes, 1, 1))
	end := p.exactly(g.outSize())
	p.counts = []int{2}
	p.multiplyNarrow(g, p.integers(x, x), p.integers(w, w), end)
	p.solve = func() {
		p.each(g.outSize(), func(at position) { end.take(at, float64(x*w*channels*taps*taps)) })
	}
}

// narrowing rounds values, ties among them, and stores several to a word.
func narrowing(p *problem) {
	f, size := p.format(), p.image()
	in := p.output("in", size, p.paddedOrPacked())
	out := p.array("out", plan.Size{0, size[1], size[2], p.Padded(size[3]) / f.perWord}, plan.Packed)
	out.holdIntegers(p.integers(-9, 9).first)
	in.fill(func() float64 { return float64(p.values.IntN(1021)) / 4 })
	x, round := in.leaf().Apply(vec.ToInt, 0), math.RoundToEven
	switch {
	case p.BF16:
		x, round = in.leaf().Apply(vec.ToBF16, 0), func(x float64) float64 {
			fraction, exponent := math.Frexp(x)
			return math.Ldexp(math.RoundToEven(fraction*256)/256, exponent)
		}
	case f.dot == vec.DotShorts:
		x, round = narrow(in.leaf().Plus(-128), f), func(x float64) float64 { return math.RoundToEven(x - 128) }
	case f.perWord == 4:
		x = narrow(in.leaf(), f)
	}
	write := out.takes(x)
	write.To.Exact, write.To.PerWord = false, f.perWord
	p.run(kernel.Map{Size: size, Epilogue: stores(write)})
	p.solve = func() {
		p.each(out.Size, func(at position) {
			if first := at[3] * f.perWord; first+f.perWord > size[3] {
				out.free[out.index(at)] = true
			} else {
				word := f.pack(func(i int) float64 { return round(in.get(position{at[0], at[1], at[2], first + i})) })
				out.set(at, out.value(uint32(word)))
			}
		})
	}
}

func narrow(x *expr.Expr, f format) *expr.Expr {
	return x.Apply(vec.ToInt, 0).Apply(vec.Narrow, 32/f.perWord)
}
