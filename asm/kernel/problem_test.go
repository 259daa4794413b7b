//go:build linux || darwin

package kernel_test

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/gen/compiler/plan"
)

// problem is some kernels, their arrays, and the loops that give the right answer.
type problem struct {
	target.Set
	number, samples int
	shapes, values  *rand.Rand // apart, so that shapes do not depend on the number of samples

	kernels   []kernel.Descriptor
	schedule  kernel.Schedule
	counts    []int // of samples, if not the usual ones
	arrays    []*array
	precision float64 // as a share of an array's largest value
	solve     func()
}

func newProblem(set target.Set, family string, number, samples int) *problem {
	stream := uint64(crc32.ChecksumIEEE([]byte(family)))<<32 | uint64(number)
	p := &problem{Set: set, number: number, samples: samples, precision: 1e-5}
	p.shapes, p.values = rand.New(rand.NewPCG(*seed, stream)), rand.New(rand.NewPCG(stream, uint64(samples)))
	p.schedule = kernel.Schedule{Parts: p.pick(1, 1, 2, 3, 16), ByChannel: p.coin(), Microbatch: p.pick(1, 1, 2, 3), Cold: number%4 == 0, AnyCount: number%3 != 0}
	return p
}

func (p *problem) run(kernels ...kernel.Descriptor) { p.kernels = kernels }

func (p *problem) pick(choices ...int) int { return choices[p.shapes.IntN(len(choices))] }

func (p *problem) between(low, high int) int { return low + p.shapes.IntN(high-low+1) }

func (p *problem) coin() bool { return p.shapes.IntN(2) == 0 }

// sweep takes each choice in turn, from one case to the next.
func (p *problem) sweep(choices ...int) int { return choices[p.number%len(choices)] }

// edges lists sizes on and around whole vectors, and the widths that kernels unroll to.
func (p *problem) edges() []int {
	if n := p.Lanes; n > 1 {
		return []int{1, n - 1, n, n + 1, 2*n - 1, 2 * n, 2*n + 1, 3 * n, 4*n - 1, 4 * n, 4*n + 1, 5*n + 2, 8 * n, 9*n + 1}
	}
	return []int{5, 1, 4, 13, 2, 3, 9}
}

type position = [4]int

// each visits the positions of a size, whose first axis is the samples if it is 0.
func (p *problem) each(size plan.Size, visit func(position)) {
	if size[0] == 0 {
		size[0] = p.samples
	}
	for i := range size[0] {
		for j := range size[1] {
			for k := range size[2] {
				for c := range size[3] {
					visit(position{i, j, k, c})
				}
			}
		}
	}
}

// array is a buffer with not a word to spare. Its spare lanes hold NaN, so that
// using one shows, and its halo holds noise, so that writing there shows.
type array struct {
	plan.Tensor
	kernel.View
	*problem
	memory   []uint32
	want     []float64
	free     []bool                     // words that may end with any value
	integers bool                       // its words are int32, and must be exact
	written  bool                       // otherwise it must not change at all
	allowed  func(want float64) float64 // the error, if not the problem's precision
}

func (p *problem) array(name string, size plan.Size, layout plan.Layout) *array {
	return p.place(plan.Tensor{Name: name, Size: size, Layout: layout})
}

func (p *problem) place(t plan.Tensor) *array {
	a := &array{Tensor: t, View: t.View(p.Set), problem: p}
	a.Buffer, p.arrays = t.Name, append(p.arrays, a)
	if p.samples == 0 { // only the kernels are wanted
		return a
	}
	words := t.Words(p.Set)
	if t.Sampled() {
		words *= p.samples
	}
	if a.Half { // the view's contract asks for this
		words += p.Lanes / 2
	}
	a.memory, a.want, a.free = make([]uint32, words), make([]float64, words), make([]bool, words)
	for i := range words {
		a.memory[i], a.want[i] = math.Float32bits(float32(math.NaN())), math.NaN()
	}
	a.fill(func() float64 { return 2*p.values.Float64() - 1 })
	return a
}

// fill sets every value, the halo's too.
func (a *array) fill(next func() float64) {
	if a.memory == nil {
		return
	}
	size := a.Size
	size[1], size[2] = size[1]+a.Halo[0][0]+a.Halo[0][1], size[2]+a.Halo[1][0]+a.Halo[1][1]
	a.each(size, func(at position) {
		at[1], at[2] = at[1]-a.Halo[0][0], at[2]-a.Halo[1][0]
		a.put(at, next())
	})
}

func (a *array) put(at position, x float64) {
	i := a.index(at)
	a.memory[i] = math.Float32bits(float32(x))
	if a.integers {
		a.memory[i] = uint32(int64(x))
	}
	a.want[i] = a.value(a.memory[i])
}

func (a *array) value(word uint32) float64 {
	if a.integers {
		return float64(int32(word))
	}
	return float64(math.Float32frombits(word))
}

func (a *array) index(at position) int {
	i := a.View.Offset + at[0]*a.Stride[0] + at[1]*a.Stride[1] + at[2]*a.Stride[2]
	if a.Layout == plan.Panels {
		return i + (at[3]-at[3]%a.Lanes)*a.Stride[3] + at[3]%a.Lanes
	}
	return i + at[3]*a.Stride[3]
}

func (a *array) get(at position) float64 { return a.want[a.index(at)] }

// set records what the kernels must leave at a position.
func (a *array) set(at position, x float64) {
	a.want[a.index(at)], a.written = x, true
	if at[3] == a.Size[3]-1 && !a.Exact {
		lanes := a.Lanes
		if a.Half {
			lanes /= 2
		}
		for at[3]++; at[3]%lanes != 0; at[3]++ {
			a.free[a.index(at)] = true
		}
	}
}

func (a *array) add(at position, x float64) { a.set(at, a.get(at)+x) }

func (a *array) leaf() *expr.Expr { return expr.Leaf(a.repeated()) }

func (a *array) takes(x *expr.Expr) kernel.Write { return kernel.Write{To: a.repeated(), Value: x} }

// repeated returns a view in which an axis of size 1 stands for every position.
func (a *array) repeated() kernel.View {
	view := a.View
	for axis, size := range a.Size[:3] {
		if size == 1 {
			view.Stride[axis] = 0
		}
	}
	return view
}

func (a *array) compare(got []uint32) error {
	largest := 1.0
	for _, x := range a.want {
		if math.Abs(x) > largest && !math.IsInf(x, 0) {
			largest = math.Abs(x)
		}
	}
	for i, want := range a.want {
		x, allowed := a.value(got[i]), 0.0
		if a.allowed != nil {
			allowed = a.allowed(want)
		} else if a.written && !a.integers {
			allowed = a.precision * largest
		}
		near := math.Abs(x-want) <= allowed && !math.IsInf(want, 0)
		if !a.free[i] && !near && x != want && (!math.IsNaN(x) || !math.IsNaN(want)) {
			return fmt.Errorf("word %d of %q (size %v, %+v) is %.8g, want %.8g within %.1e", i, a.Name, a.Size, a.View, x, want, allowed)
		}
	}
	return nil
}

// sink is an epilogue, and what it does with the result at a position.
type sink struct {
	kernel.Epilogue
	take func(at position, result float64)
}

// output has a halo at times, as the input of another convolution does.
func (p *problem) output(name string, size plan.Size, layout plan.Layout) *array {
	t := plan.Tensor{Name: name, Size: size, Layout: layout}
	if layout == plan.NHWC && p.pick(0, 0, 1) == 1 {
		t.Halo = [2][2]int{{p.between(0, 1), 0}, {p.between(0, 1), p.between(0, 2)}}
	}
	a := p.place(t)
	a.Far = p.coin()
	return a
}

func stores(writes ...kernel.Write) kernel.Epilogue { return kernel.Epilogue{Stores: writes} }

func (p *problem) stored(x *expr.Expr, size plan.Size, layout plan.Layout) sink {
	out := p.output("out", size, layout)
	return sink{stores(out.takes(x)), out.set}
}

func (p *problem) accumulated(size plan.Size, layout plan.Layout) sink {
	out := p.output("total", size, layout)
	return sink{stores(out.takes(kernel.Result.Add(out.leaf()))), out.add}
}

// anyEpilogue stores x as it is, or with a bias, a residual, a relu and sums as a
// fused layer does; either in whole vectors or with no lane to spare.
func (p *problem) anyEpilogue(x *expr.Expr, size plan.Size) sink {
	layout := func() plan.Layout { return []plan.Layout{plan.NHWC, plan.NHWC, plan.Packed}[p.between(0, 2)] }
	if p.coin() {
		return p.stored(x, size, layout())
	}
	channels := plan.Size{1, 1, 1, size[3]}
	bias, sum, squares := p.array("bias", channels, plan.NHWC), p.array("sum", channels, plan.NHWC), p.array("squares", channels, plan.NHWC)
	residual, out := p.output("residual", size, layout()), p.output("out", size, layout())
	y := x.Add(bias.leaf()).Add(residual.leaf()).AtLeast(0)
	epilogue := kernel.Epilogue{Stores: []kernel.Write{out.takes(y)}, Sums: []kernel.Write{sum.takes(y), squares.takes(y.Square())}}
	return sink{epilogue, func(at position, result float64) {
		channel := position{3: at[3]}
		y := max(0, result+bias.get(channel)+residual.get(at))
		out.set(at, y)
		sum.add(channel, y)
		squares.add(channel, y*y)
	}}
}
