package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// The fast inner product is exact on whole numbers, so a whole tiling takes it with no
// scaling or packing. The sum of a transformed input and weight must fit in 16 bits.

// CrossedWeights arranges the Result of a WinogradWeights in thirds, with each column's cross sum after them.
type CrossedWeights struct {
	Size     [4]int // of From
	From     View
	Epilogue Epilogue
}

// ResultSize returns the space that it runs over.
func (w CrossedWeights) ResultSize() [4]int {
	w.Size[2] = thirds(w.Size[2]).wholeCrossAt() + 1
	return w.Size
}

func (depth thirds) wholeCrossAt() int { return 3 * depth.length() }

// Bind takes the transformed weights.
func (w CrossedWeights) Bind(_ [4]int, inputs []View, e Epilogue) Core {
	w.From, w.Epilogue = inputs[0], e
	return w
}

// Traits implements Core.
func (CrossedWeights) Traits() Traits { return Traits{Partial: true} }

// WeightUse implements Core.
func (CrossedWeights) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split cuts by filters.
func (CrossedWeights) Split(_ target.Set, parts int) Schedule {
	return Schedule{Parts: parts, ByChannel: true}
}

// Cycles implements Core.
func (w CrossedWeights) Cycles(set target.Set, _ int) float64 {
	return float64(shuffleCycles * vectorsIn(set, w.Size))
}

func (w CrossedWeights) generate(g *generator) {
	depth, space := thirds(w.Size[2]), whole(w.Size)
	starts := depth.starts()
	overlap := starts[1] + depth.length() - starts[2]
	space[3].size, g.schedule.ByChannel = g.Padded(w.Size[3]), true
	g.parts(space, [4]int{3: g.Lanes}, func(r region) {
		g.blocks(r, [4]int{1, 1, 0, g.Lanes}, func(column region) {
			at := func(i vec.Index) point { return column.origin().plus(point{2: i}) }
			get := func(run int, turn vec.Index) vec.Value { return g.Load(g.at(w.From, at(turn.Plus(starts[run])))) }
			put := func(i vec.Index, v vec.Value) { g.finish(w.Epilogue, []cell{{at: at(i), lanes: g.Lanes, value: v}}) }
			cross := g.Const(0)
			g.Loop(depth.length(), func(turn vec.Index) {
				for run := range starts {
					put(turn.Times(3).Plus(run), get(run, turn))
				}
				g.multiplyAdd(vec.DotShorts, cross, get(0, turn), get(1, turn))
			})
			for turn := range overlap {
				put(vec.At(3*turn+2), g.Const(0))
			}
			put(vec.At(depth.wholeCrossAt()), cross)
		})
	})
}

// sumCrosses makes the cross sum of each tile at each point, in scratch after the transformed input.
func (m *products) sumCrosses() {
	depth, points := m.product.thirds, m.Tiling.points()
	words := points * m.Padded(m.tiles)
	m.product.crosses.base = m.scratchAt(m.in.end, words)
	m.in.end += words
	m.Loop(points, func(point vec.Index) {
		terms := func(tile vec.Index) vec.Value {
			row, sum := m.in.base.Add(point, m.in.point).Add(tile, m.in.tile), m.Const(0)
			m.vectors(span{size: depth.length()}, func(first vec.Index, lanes int) {
				m.multiplyAdd(m.Dot, sum, m.LoadFirst(row.Add(first, 1), lanes), m.Load(row.Add(first, 1).Plus(depth.length())))
			})
			return sum
		}
		m.sumLanesOf(vec.AddInt, m.tiles, terms, func(first vec.Index, totals vec.Value) {
			m.Store(m.crossesAt(point).Add(first, 1), totals)
		})
	})
}

// crossesAt returns where the cross sums of a point's rows are.
func (m products) crossesAt(point vec.Index) vec.Address {
	return m.product.crosses.base.Add(point, m.Padded(m.tiles))
}

// uncross takes the cross sums from a tile's results.
func (g *generator) uncross(p product, cells []cell) {
	once := g.loadsOnce()
	for _, i := range byRows(cells) {
		c := &cells[i]
		c.value = g.Do(vec.SubInt, c.value, once(g.Broadcast, p.crosses.at(c.at, point{})))
		c.value = g.Do(vec.SubInt, c.value, once(g.Load, p.b.at(c.at, point{2: vec.At(p.thirds.wholeCrossAt())})))
	}
}
