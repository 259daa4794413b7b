package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// GatheredPoolGradient gives each cell the deltas of the windows that it won. Unlike a PoolGradient
// of overlapping windows, it meets each cell once, so other work can join its epilogue.
// Both inputs must be readable as far as Reach says, and the winners must be zero outside the image.
type GatheredPoolGradient struct {
	Pooling
	Delta, Winners View
	Epilogue       Epilogue
}

// Reach returns the first and last windows that GatheredPoolGradient reads.
func (a PoolAxis) Reach() (first, last int) {
	return min(0, (a.Before-(a.Kernel-1)*a.Dilation)/a.Stride), (a.In - 1 + a.Before) / a.Stride
}

// holders calls visit with each window that holds a position, and with the tap that it is there.
// The loops in the position must move by whole strides.
func (a PoolAxis) holders(position vec.Index, visit func(window vec.Index, tap int)) {
	for tap := range a.Kernel {
		if start := position.Plus(a.Before - tap*a.Dilation); start.Const%a.Stride == 0 {
			visit(start.Over(a.Stride), tap)
		}
	}
}

// Bind takes the delta and the Result of a PoolWinners.
func (p GatheredPoolGradient) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	p.Delta, p.Winners, p.Epilogue = inputs[0], inputs[1], e
	return p
}

// Traits implements Core.
func (GatheredPoolGradient) Traits() Traits { return Traits{} }

// WeightUse implements Core.
func (GatheredPoolGradient) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split cuts through the image.
func (GatheredPoolGradient) Split(_ target.Set, parts int) Schedule { return Schedule{Parts: parts} }

// Cycles implements Core.
func (p GatheredPoolGradient) Cycles(set target.Set, microbatch int) float64 {
	return 2 * Pool{Pooling: p.Pooling}.Cycles(set, microbatch)
}

func (p GatheredPoolGradient) generate(g *generator) {
	y, x := p.Axes[0], p.Axes[1]
	size := [4]int{1, y.Stride, x.Stride * ceilDiv(g.Registers/4, x.Stride), g.Lanes}
	g.positions(whole([4]int{0, y.In, x.In, g.width(p.Epilogue, p.Channels)}), size, func(r region) {
		g.blocks(r, size, func(block region) {
			for row := range block[1].size {
				r := block
				r[1] = span{block[1].first.Plus(row), 1}
				g.Section("gather deltas", func() { p.gather(g, r) })
			}
		})
	})
}

func (p GatheredPoolGradient) gather(g *generator, r region) {
	g.prefetchOnward(p.Epilogue, r)
	cells := g.cells(r)
	for i, c := range cells {
		var won []term
		p.Axes[0].holders(c.at[1], func(y vec.Index, row int) {
			p.Axes[1].holders(c.at[2], func(x vec.Index, column int) {
				window := cell{at: point{c.at[0], y, x, c.at[3]}, lanes: c.lanes}
				number := g.Const(p.tapNumber(row, column))
				won = append(won, term{1, g.Do(vec.IfEqual, g.read(p.Winners, window), number, g.read(p.Delta, window), g.Const(0))})
			})
		})
		cells[i].value = g.combiner(floats).combine(won...)
	}
	g.finish(p.Epilogue, cells)
}
