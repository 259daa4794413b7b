package kernel

import (
	"cmp"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// product is the one inner kernel behind dense layers, convolution, Winograd's
// products and all their gradients:
//
//	result[row, column] = sum over depth of a[row, depth] * b[depth, column]
//
// Rows and depth have three axes each, and vectors run along the columns.
type product struct {
	depth [3]int // a first size of 0 stands for the kernel's samples
	a, b  operand
	dot   vec.Op // if set, what multiplies words of several numbers
	slide int    // the depth axis along which neighbouring rows meet the same a
	// stream says that b comes from memory, and runs on from one depth to the
	// next: fetch what lies this many words ahead, or if negative, the next panel.
	stream     int
	farRows    bool     // a comes from beyond L2, and each depth has a cache line of its own: fetch the next tiles'
	paired     bool     // the vectors' second halves are in use
	evenTiles  bool     // on the rows' last two axes
	inOrder    bool     // tiles must be short runs of memory, since waiting for it is most of the work
	sequential bool     // the depths must be summed one after another
	padding    *padding // if set, products with it are left out. The product must be sequential.
	steady     bool     // the order of a sum must not depend on the number of rows, or on its place among them
	chains     int      // if above 1, the separate sums of each cell
	// start, if set, returns what a sum starts from, in place of zero. The product must be sequential.
	start func(at point) vec.Value
	// upcoming, if set, returns the memory to fetch during a block. The other is the one due when that arrives.
	upcoming func(block, later region) []vec.Stream

	skipping *skipping // if set, products with the zeros of a are left out

	// These are for the fast inner product.
	packing         *packing // if set, the rows have yet to be packed
	thirds          thirds   // if set, they are packed, and this is their depth
	scales, crosses operand  // a word for each packed row
}

// operand gives the strides of a factor. Where a's column stride is not zero,
// each lane has its own a.
type operand struct {
	base       vec.Address
	row, depth [3]int
	column     int
}

func (o operand) at(row, depth point) vec.Address {
	address := o.base.Add(row[3], o.column)
	for axis := range 3 {
		address = address.Add(row[axis], o.row[axis]).Add(depth[axis], o.depth[axis])
	}
	return address
}

// depthNumber counts through the three axes of the depth.
func (p product) depthNumber(at point) vec.Index {
	return at[2].Add(at[1].Add(at[0], p.depth[1]), p.depth[2])
}

// exact reports whether the sums are of integers, and so the same in any order.
func (p product) exact() bool { return p.dot != 0 && p.dot != vec.DotBF16 }

// add returns the operation that adds two of the product's sums.
func (p product) add() vec.Op {
	if p.exact() {
		return vec.AddInt
	}
	return vec.Add
}

const nextPanel = -1

// noDepth makes a product zero.
var noDepth = [3]int{1, 0, 0}

// multiply computes a region of the result, a register tile at a time.
func (g *generator) multiply(p product, r region, finish func([]cell)) {
	if p.skipping != nil {
		g.skipAndMultiply(p, r, finish)
	} else if t := g.tileFor(p, r.size()); t.vectors > 0 { // an empty region has no tile
		g.multiplyWith(t, p, r, finish)
	}
}

// tileFor returns the best tile that the schedule allows.
func (g *generator) tileFor(p product, size [4]int) tile {
	p.sequential = p.sequential || g.schedule.Sequential && !p.exact()
	p.steady = g.schedule.AnyCount && g.schedule.Microbatch > 1 && !p.exact()
	t, _ := p.bestTile(g.Set, size)
	return t
}

func (g *generator) multiplyWith(t tile, p product, r region, finish func([]cell)) {
	if p.packing != nil { // it chooses a tile for each block
		g.packAndMultiply(p, r, finish)
		return
	}
	g.reordered = g.reordered || !p.exact() && (t.group > 1 || p.chains > 1 || t.stacking.factor > 0 || p.paired)
	if p.stream == nextPanel {
		p.stream = t.vectors * g.Lanes * p.b.column
	}
	// One panel of b at a time stays in cache. If all of it does, it is better to take a's rows once.
	width := t.vectors * g.Lanes
	if p.stream == 0 && p.depth[0] > 0 && p.depthCount()*r[3].size <= g.L1Words {
		width = r[3].size
	}
	r.cut(g.Tiles, 3, width, func(panel region) {
		size := [4]int{t.rows[0], t.rows[1], t.rows[2]}
		lead := ceilDiv(g.MemoryLatency, int(p.tileCycles(g.Set, t))*ceilDiv(g.Vectors(panel[3].size), t.vectors))
		g.tilesOf(p, panel, size, func(block region) {
			var streams []vec.Stream
			if p.upcoming != nil {
				streams = p.upcoming(block, ahead(block, panel, size, lead))
			}
			g.Prefetching(streams, g.schedule.Microbatch, func() {
				block.cut(g.Tiles, 3, t.vectors*g.Lanes, func(block region) {
					g.Section("finish tile", func() { finish(g.multiplyTile(t, p, panel, block)) })
				})
			})
		})
	})
}

func (g *generator) multiplyTile(t tile, p product, panel, block region) []cell {
	plain, last := block, block
	if t.stacking.holds(g.Set, block[3].size) {
		plain[3].size -= block[3].size % g.Lanes
		last[3] = span{block[3].first.Plus(plain[3].size), block[3].size % g.Lanes}
	} else {
		t.stacking, last = stacking{}, region{}
	}
	cells, stacked, partial := g.cells(plain), stackedSums{}, chains{}
	g.Section("clear sums", func() {
		stacked = g.startStacked(p, t.stacking, last)
		partial = g.startChains(p, cells)
	})
	step := func(depth region, cells []cell) {
		g.Section("multiply", func() {
			if p.farRows {
				depth.each(func(at point, _ [3]int) { g.Prefetch(p.a.at(block.origin(), at).Plus(2 * target.LineWords)) })
			}
			if p.stream > 0 {
				g.prefetchShare(p, t, panel, block, depth)
			}
			switch {
			case p.thirds > 0:
				g.accumulateFast(p, cells, depth)
			case p.padding != nil:
				g.accumulate(p, 1, cells, depth)
			default:
				partial.accumulate(p, t.group, depth)
				stacked.accumulate(p, depth)
			}
		})
	}
	if p.padding != nil {
		g.throughTaps(p, cells, step)
	} else {
		g.throughDepth(p, t.unroll(g.Set, p, len(cells)+len(stacked.sums)), func(depth region) { step(depth, cells) })
	}
	partial.join(p.add())
	if p.thirds > 0 && p.exact() {
		g.uncross(p, cells)
	} else if p.thirds > 0 {
		g.unscale(p, cells)
	}
	return append(g.copied(cells), stacked.cells()...)
}

// copied gives cells copies of their sums. If the epilogue needs to spill, let it be those.
func (g *generator) copied(cells []cell) []cell {
	for i := range cells {
		cells[i].value = g.Do(vec.Move, cells[i].value)
	}
	return cells
}

func (g *generator) throughDepth(p product, unroll [3]int, body func(region)) {
	depth := whole([4]int{p.depth[0], p.depth[1], p.depth[2]})
	switch {
	case p.depth[1]*p.depth[2] == 0:
	case p.depth[0] == 0:
		g.samples(depth, unroll[0], func(r region) { g.blocks(r, [4]int{0, unroll[1], unroll[2]}, body) })
	default:
		g.blocks(depth, [4]int{unroll[0], unroll[1], unroll[2]}, body)
	}
}

// accumulate adds the products of a few depths to the cells. It takes the
// depths in groups along the sliding axis, and loads each distinct a of a group once.
func (g *generator) accumulate(p product, group int, cells []cell, depth region) {
	starts := depth
	starts[p.slide].size = ceilDiv(depth[p.slide].size, group)
	starts.each(func(start point, offset [3]int) {
		type use struct {
			sum vec.Value
			b   vec.Address
		}
		var order []vec.Address
		uses := map[int][]use{}
		first := offset[p.slide] * group
		for step := first; step < min(first+group, depth[p.slide].size); step++ {
			start[p.slide] = depth[p.slide].first.Plus(step)
			for _, c := range cells {
				a := p.a.at(c.at, start)
				if uses[a.Offset.Const] == nil {
					order = append(order, a)
				}
				uses[a.Offset.Const] = append(uses[a.Offset.Const], use{c.value, p.b.at(c.at, start)})
			}
		}
		g.recurring("multiply", func() {
			loaded := map[int]vec.Value{}
			for _, address := range order {
				var a vec.Value
				if p.a.column == 0 {
					a = g.Broadcast(address)
				} else {
					a = g.Load(address)
				}
				for _, u := range uses[address.Offset.Const] {
					if loaded[u.b.Offset.Const] == 0 {
						loaded[u.b.Offset.Const] = g.Load(u.b)
					}
					g.multiplyAdd(p.dot, u.sum, a, loaded[u.b.Offset.Const])
				}
			}
		})
	})
}

func (g *generator) multiplyAdd(dot vec.Op, sum, a, b vec.Value) {
	if dot == vec.DotShorts {
		g.Update(sum, vec.AddInt, g.Do(dot, a, b), sum)
	} else {
		g.Update(sum, cmp.Or(dot, vec.MulAdd), a, b, sum)
	}
}

// prefetchShare fetches this block's share of the b that comes next. All the
// blocks of a panel take part, which spreads the traffic evenly through it.
func (g *generator) prefetchShare(p product, t tile, panel, block, depth region) {
	var ordinal vec.Index
	blocks := 1
	for axis, size := range t.rows {
		count := ceilDiv(panel[axis].size, size)
		ordinal = ordinal.Times(count).Add(block[axis].first.Add(panel[axis].first, -1).Over(size), 1)
		blocks *= count
	}
	vectorsPerLine := target.LineWords / g.Lanes
	share := ceilDiv(depth[0].size*depth[1].size*depth[2].size, blocks*vectorsPerLine)
	g.vectors(block[3], func(column vec.Index, _ int) {
		next := p.b.at(point{3: column}, depth.origin()).Plus(p.stream).Add(ordinal, share*target.LineWords)
		for line := range share {
			g.Prefetch(next.Plus(line * target.LineWords))
		}
	})
}
