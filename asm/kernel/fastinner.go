package kernel

import (
	"math"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// Winograd's fast inner product trades a multiply-add for two adds:
//
//	a0*b0 + a1*b1 = (a0 + b1)*(a1 + b0) - a0*a1 - b0*b1
//
// The last two terms, the cross sums, are made once for each row and once for each
// column. Where adders work beside the multipliers, pairing two depths of every
// three keeps both busy, and takes two thirds of the time.
//
// The sum of an a and a b keeps the digits of both only if they are of like size. So each
// depth, column and row is scaled by a power of two, which is exact: the first
// two with the weights (see balance.go), and the rows as they are packed (see packrows.go).

const fastInnerName = "fast inner product"

// thirds is a depth that is cut into three runs. Those of the first two are paired.
type thirds int

func (depth thirds) length() int { return ceilDiv(int(depth), 3) }

// starts returns where each run begins. The last may overlap the second, and its weights are zero there.
func (depth thirds) starts() [3]int { return [3]int{0, depth.length(), int(depth) - depth.length()} }

// The weights of a column are its runs, interleaved, and then its scale and its cross sum.
func (depth thirds) scaleAt() int { return 3 * depth.length() }
func (depth thirds) crossAt() int { return depth.scaleAt() + 1 }

// packing is what a product needs to pack its own rows. Its b is then balanced weights.
type packing struct {
	factors vec.Address // of each depth
	scratch int         // the first word that it may use
	// fetch, if set, returns the memory that a block's rows are in.
	fetch func(block region) []vec.Stream
}

// inThirds returns the product for rows that are packed.
func (p product) inThirds() product {
	p.packing, p.thirds = nil, thirds(p.depthCount())
	p.depth, p.slide = [3]int{1, p.thirds.length(), 3}, 0
	p.a.depth, p.b.depth = [3]int{1: 1}, [3]int{1: 3 * p.b.depth[2], 2: p.b.depth[2]}
	return p
}

// onBlock returns the product of a block of rows, once they are in scratch.
func (p product) onBlock(set target.Set, size [4]int) product {
	pitch := (set.Vectors(p.depthCount()) | 1) * set.Lanes // odd, so that rows fall in different cache sets
	p.a.row = rowsApart(size, pitch)
	return p.inThirds()
}

func (p product) packingCycles(set target.Set) int {
	const perVector = 3
	return perVector * p.depth[0] * p.depth[1] * set.Vectors(p.depth[2])
}

// packedBlock returns the size of the blocks that are packed at once. They stay
// in L1, unless more rows must share each pass over the weights.
func (p product) packedBlock(set target.Set, size [4]int) [4]int {
	const fewestRows = 32
	words := set.L1Words / 2
	if p.depthCount()*size[3] > set.L2Words/2 {
		words = set.L2Words / 2
	}
	positions := max(fewestRows, words/p.depthCount()) / size[0]
	return [4]int{size[0], evenly(size[1], positions/size[2]), evenly(size[2], positions), size[3]}
}

// estimate returns the cycles of a whole product.
func (p product) estimate(set target.Set, size [4]int) float64 {
	if p.skipping != nil {
		return p.skippingCycles(set, size)
	}
	if p.packing == nil {
		_, cycles := p.bestTile(set, size)
		return cycles
	}
	const perRow, perBlock = 7, 200
	block := p.packedBlock(set, size)
	cycles := p.onBlock(set, block).estimate(set, block) + float64(block[0]*block[1]*block[2]*(p.packingCycles(set)+perRow)+perBlock)
	return float64(cycles*float64(size[1]*size[2])) / float64(block[1]*block[2])
}

// fastRegisters is how many a tile needs beside its sums: two depths of b, two of a, and their sums.
func (t tile) fastRegisters() int {
	if t.rowCount() == 1 {
		return 4 // each b is used once
	}
	return 2*t.vectors + 4
}

// fastTileCycles is tileCycles on packed rows, whose loop takes three depths in a turn.
func (p product) fastTileCycles(set target.Set, t tile) float64 {
	const issuesPerCycle, setup = 6, 12
	sums, loads := float64(t.rowCount()*t.vectors), float64(3*(t.rowCount()+t.vectors))
	streaming := float64(3 * p.streamingCycles(set, t))
	arithmetic := float64(2*sums) / min(set.MultiplyAddsPerCycle, set.AddsPerCycle)
	bound := max(arithmetic, loads/set.LoadsPerCycle, (float64(4*sums)+loads)/issuesPerCycle, streaming, 2*set.MultiplyAddLatency)
	step := float64(1.1*bound) + float64(0.1*loads) + float64(0.1*streaming) + float64(0.001*float64(2*t.rows[0]+t.rows[1]))
	return float64(float64(p.depth[1])*step) + setup + float64(2*sums)
}

// packAndMultiply fetches the next block's rows while it multiplies.
func (g *generator) packAndMultiply(p product, r region, finish func([]cell)) {
	size := p.packedBlock(g.Set, r.size())
	g.blocks(r, size, func(block region) {
		var next []vec.Stream
		if p.packing.fetch != nil {
			next = p.packing.fetch(ahead(block, r, size, 1))
		}
		packed := g.packBlock(p, block)
		g.Prefetching(next, 0, func() { g.multiply(packed, block, finish) })
	})
}

// accumulateFast adds the products of some turns to the cells.
func (g *generator) accumulateFast(p product, cells []cell, depth region) {
	starts, add := p.thirds.starts(), vec.Add
	if p.exact() {
		add = vec.AddShorts
	}
	for turn := range depth[1].size {
		at, once := point{1: depth[1].first.Plus(turn)}, g.loadsOnce()
		a := func(c cell, run int) vec.Value { return once(g.Broadcast, p.a.at(c.at, at).Plus(starts[run])) }
		b := func(c cell, run int) vec.Value { return once(g.Load, p.b.at(c.at, at).Plus(run*g.Lanes)) }
		for _, i := range byRows(cells) {
			c := cells[i]
			a0, a1 := a(c, 0), a(c, 1)
			g.multiplyAdd(p.dot, c.value, g.Do(add, a0, b(c, 1)), g.Do(add, a1, b(c, 0)))
		}
		for _, i := range byRows(cells) {
			c := cells[i]
			g.multiplyAdd(p.dot, c.value, a(c, 2), b(c, 2))
		}
	}
}

// unscale takes the cross sums from a tile's results, and gives them back their size.
func (g *generator) unscale(p product, cells []cell) {
	once := g.loadsOnce()
	for _, i := range byRows(cells) {
		c := &cells[i]
		ofRow := func(words operand) vec.Value { return once(g.Broadcast, words.at(c.at, point{})) }
		ofColumn := func(depth int) vec.Value { return once(g.Load, p.b.at(c.at, point{2: vec.At(depth)})) }
		c.value = g.Do(vec.Sub, c.value, ofRow(p.crosses))
		c.value = g.Do(vec.MulAdd, c.value, ofColumn(p.thirds.scaleAt()), ofColumn(p.thirds.crossAt()))
		c.value = g.Do(vec.Mul, c.value, ofRow(p.scales))
	}
}

// loadsOnce returns a function that loads from an address only the first time that it is asked to.
func (g *generator) loadsOnce() func(load func(vec.Address) vec.Value, from vec.Address) vec.Value {
	loaded := map[vec.Address]vec.Value{}
	return func(load func(vec.Address) vec.Value, from vec.Address) vec.Value {
		if loaded[from] == 0 {
			loaded[from] = load(from)
		}
		return loaded[from]
	}
}

// byRows returns the numbers of a tile's cells, those of one row together.
func byRows(cells []cell) (order []int) {
	rows := 1
	for rows < len(cells) && cells[rows].at[3] == cells[0].at[3] {
		rows++
	}
	for row := range rows {
		for i := row; i < len(cells); i += rows {
			order = append(order, i)
		}
	}
	return order
}

// addMagnitude adds the absolute value of x to a sum that a loop carries.
func (g *generator) addMagnitude(sum, x, signBit vec.Value) {
	g.Update(sum, vec.Sub, sum, g.Do(vec.Or, x, signBit))
}

func (g *generator) signBit() vec.Value { return g.Const(math.Copysign(0, -1)) }

// scaleOf returns the power of two just under the mean of some magnitudes, and its
// inverse. They are 0 and a finite number for zeros, and infinity and 0 if the sum is not finite.
func (g *generator) scaleOf(sum vec.Value, count int) (scale, inverse vec.Value) {
	const fractionBits, leastNormal = 23, 0x1p-126
	mean := g.Do(vec.Mul, sum, g.Const(1/float64(count)))
	scale = g.DoWith(vec.ShiftLeft, fractionBits, g.DoWith(vec.ShiftRight, fractionBits, mean))
	return scale, g.Do(vec.Div, g.Const(1), g.Do(vec.Max, scale, g.Const(leastNormal)))
}

// sumLanes adds up each of some vectors in memory. It calls body with a vector of their totals at a time.
func (g *generator) sumLanes(vectors vec.Address, count int, body func(first vec.Index, totals vec.Value)) {
	g.sumLanesOf(vec.Add, count, func(i vec.Index) vec.Value { return g.Load(vectors.Add(i, g.Lanes)) }, body)
}

// sumLanesOf is sumLanes for vectors of any numbers, which a function makes.
func (g *generator) sumLanesOf(add vec.Op, count int, vector func(vec.Index) vec.Value, body func(first vec.Index, totals vec.Value)) {
	g.Tiles(count, g.Lanes, func(first vec.Index, count int) {
		var totals func(from, width int) vec.Value
		totals = func(from, width int) vec.Value {
			if width == 1 {
				return vector(first.Plus(from))
			}
			low := totals(from, width/2)
			high := low
			if from+width/2 < count {
				high = totals(from+width/2, width/2)
			}
			return g.ReduceBlocks(add, low, high, width/2)
		}
		g.Section("sum lanes", func() { body(first, totals(0, g.Lanes)) })
	})
}
