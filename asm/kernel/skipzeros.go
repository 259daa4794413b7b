package kernel

import "kiln/asm/vec"

// About half of what a ReLU gives is zero. A product can flag the depths at which either row of a pair is not, and
// take only those. Its sums keep their order, so they have the same bits whichever rows are paired.
//
// Each pair meets other rows of b, and loads a vector for every two multiply-adds. Only L1 keeps that
// pace, so the depths are cut into runs, whose b stays there for all pairs of a block.

const skipZerosName = "skipping zeros"

// skipping is what a product needs to skip the zeros of a.
type skipping struct {
	Skipping
	pairAxis  int // the rows have no axis after it
	samples   int // the most that a depth of samples has
	panelStep int // if set, b is the Result of WidePanels, and this is how far apart those are
	// fetch, if set, returns the memory that a block's rows are in.
	fetch func(block region) []vec.Stream
}

// flaggedBlock is some rows of a product whose flags are in scratch.
type flaggedBlock struct {
	product
	rows  region
	run   int     // the depths that share a set of flags
	flags operand // its last depth counts runs
	sums  operand // of one panel, which wait there between runs
}

// skipAndMultiply computes a region of the result, a block of rows at a time.
func (g *generator) skipAndMultiply(p product, r region, finish func([]cell)) {
	size := p.skipping.block(r.size())
	g.blocks(r, size, func(rows region) {
		var next []vec.Stream
		if p.skipping.fetch != nil {
			next = p.skipping.fetch(ahead(rows, r, size, 1))
		}
		block := g.flagBlock(p.inLongRuns(), rows)
		g.Prefetching(next, 0, func() {
			rows.cut(g.Tiles, 3, p.skipping.Panel, func(panel region) { g.multiplyPanel(block, panel, finish) })
		})
	})
}

// multiplyPanel takes a block's rows through one run after another.
func (g *generator) multiplyPanel(b flaggedBlock, panel region, finish func([]cell)) {
	b.sums.base = b.sums.base.Add(panel[3].first, -1)
	if s := b.skipping; s.panelStep > 0 {
		b.b.base = b.b.base.Add(panel[3].first, -1).Add(panel[3].first.Over(s.Panel), s.panelStep)
	}
	var upcoming []vec.Stream
	if b.upcoming != nil {
		upcoming = b.upcoming(panel, panel)
	}
	g.Prefetching(upcoming, 0, func() {
		g.eachRun(b.runs(), func(run point, first, last bool) {
			g.Prefetching(g.nextRun(b, panel, run, last), 0, func() {
				g.blocks(panel, b.skipping.pair(), func(tile region) {
					cells := g.resumeSums(b, tile, first)
					g.accumulateRun(b, cells, run)
					if last {
						g.Section("finish tile", func() { finish(g.copied(cells)) })
					} else {
						g.keepSums(b, cells)
					}
				})
			})
		})
	})
}

func (g *generator) resumeSums(b flaggedBlock, tile region, first bool) []cell {
	cells := g.cells(tile)
	g.Section("start sums", func() {
		for i, c := range cells {
			if first {
				cells[i].value = g.Const(0)
			} else {
				cells[i].value = g.Load(b.sums.at(c.at, point{}))
			}
		}
	})
	return cells
}

func (g *generator) keepSums(b flaggedBlock, cells []cell) {
	g.Section("keep sums", func() {
		for _, c := range cells {
			g.Store(b.sums.at(c.at, point{}), c.value)
		}
	})
}

func (b flaggedBlock) runs() [3]int {
	return [3]int{b.depth[0], b.depth[1], ceilDiv(b.depth[2], b.run)}
}

// depthOf returns the depth that is some way into a run.
func (b flaggedBlock) depthOf(run point, offset vec.Index) point {
	run[2] = offset.Add(run[2], b.run)
	return run
}

// nextRun returns the b that follows a run, if it has far to come.
func (g *generator) nextRun(b flaggedBlock, panel region, run point, last bool) (streams []vec.Stream) {
	if b.stream == 0 {
		return nil
	}
	depth := b.depthOf(run, vec.At(b.run))
	from := func(column vec.Index) vec.Stream {
		return vec.Stream{Start: b.b.at(point{3: column}, depth), Count: b.run * b.b.depth[2], Stride: 1}
	}
	if b.skipping.panelStep > 0 { // one panel runs on into the next
		return []vec.Stream{from(panel[3].first)}
	}
	if last {
		depth, panel[3].first = point{}, panel[3].first.Plus(panel[3].size)
	}
	g.vectors(panel[3], func(column vec.Index, _ int) { streams = append(streams, from(column)) })
	return streams
}

// eachRun goes through the runs in order. The first and the last have code of their own.
func (g *generator) eachRun(counts [3]int, body func(run point, first, last bool)) {
	var along func(axis int, run point, first, last bool)
	along = func(axis int, run point, first, last bool) {
		if axis == len(counts) {
			body(run, first, last)
			return
		}
		at := func(i vec.Index, first, last bool) {
			run[axis] = i
			along(axis+1, run, first, last)
		}
		from, to := 0, counts[axis]
		if first {
			at(vec.At(0), true, last && to == 1)
			from++
		}
		if last && from < to {
			to--
			defer at(vec.At(to), false, true)
		}
		g.Loop(to-from, func(i vec.Index) { at(i.Plus(from), false, false) })
	}
	along(0, point{}, true, true)
}

// accumulateRun adds a run's products to the cells of a pair of rows.
func (g *generator) accumulateRun(b flaggedBlock, cells []cell, run point) {
	expected := max(1, int((1-b.skipping.Share)*float64(b.run)))
	g.EachFlag(b.flags.at(cells[0].at, run), expected, func(offset vec.Index) {
		g.Section("multiply", func() {
			depth, once := b.depthOf(run, offset), g.loadsOnce()
			for _, c := range cells {
				g.multiplyAdd(0, c.value, once(g.Broadcast, b.a.at(c.at, depth)), once(g.Load, b.b.at(c.at, depth)))
			}
		})
	})
}
