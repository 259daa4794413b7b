package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// rawChannels is how many channels' weights are transformed into scratch at a time.
const rawChannels = 32

// multiplyRaw transforms the weights of a few channels, adds their products, and moves on.
func (m products) multiplyRaw(y, x Axis) {
	rows, columns := m.Tiling.axes()
	m.clear(m.home(vec.Index{}, m.panel.first, vec.Index{}), m.tiles*m.tileWords())
	region{2: {size: m.Channels}, 3: m.panel}.cut(m.Tiles, 2, evenly(m.Channels, rawChannels), func(r region) {
		weights, origin := m.weightScratch(m.end(), m.Tiling, r)
		m.transformWeights(floats, r, rows.weights, columns.weights, m.Tiling.Taps,
			func(p point) vec.Address { return m.at(m.Weights, p) },
			func(c cell) { m.Store(m.at(weights, c.at.plus(origin)), c.value) })
		p := m.product
		p.depth[2], p.b.depth[2], p.b.column = r[2].size, weights.Stride[2], weights.Stride[3]
		m.eachPoint(m.Tiling, m.Tiling.pieces(y, x), m.image, func(i vec.Index, d demand) {
			m.prefetchTaps(span{r[2].first.Plus(r[2].size), r[2].size}, i)
			p.b.base = m.at(weights, point{1: i, 3: origin[3]})
			p.start = func(at point) vec.Value { return m.Load(m.home(d.tiles.number(at), at[3], i)) }
			m.multiplyPoint(p, d.tiles, i, r[2].first)
		})
	})
}

// prefetchTaps fetches one point's share of the weights of some channels.
func (m products) prefetchTaps(channels span, share vec.Index) {
	perLine := target.LineWords / m.Lanes
	lines := ceilDiv(channels.size, m.Tiling.points()*perLine)
	taps := region{{size: m.Tiling.Taps[0]}, {size: m.Tiling.Taps[1]}, {channels.first.Add(share, lines*perLine), 1}, m.panel}
	for _, c := range m.cells(taps) {
		for line := range lines {
			m.Prefetch(m.at(m.Weights, c.at).Plus(line * target.LineWords))
		}
	}
}

// inRegisters reports whether the sums of one row of points fit in registers,
// for every tile. Transformed weights are then never stored. The number of
// tiles depends on the batch and the threads, so both ways must round alike.
func (w Winograd) inRegisters(set target.Set, tiles int) bool {
	row := w.Tiling.Points()[1]
	return w.Raw && set.Assembly && row*tiles+row+2 <= set.Registers
}

// multiplyInRegisters takes a few channels at a time through every row of points, while their weights are in L1.
func (m products) multiplyInRegisters(y, x Axis) {
	m.clear(m.home(vec.Index{}, m.panel.first, vec.Index{}), m.tiles*m.tileWords())
	m.Tiles(m.panel.size, m.Lanes, func(filter vec.Index, _ int) {
		m.Tiles(m.Channels, evenly(m.Channels, rawChannels), func(first vec.Index, count int) {
			for row := range m.Tiling.Points()[0] {
				m.addRowOfPoints(m.Tiling.pieces(y, x), row, span{first, count}, filter.Add(m.panel.first, 1))
			}
		})
	})
}

// pointSum is one tile's sum at a point.
type pointSum struct {
	tile, column int
	value        vec.Value
}

func (m products) addRowOfPoints(p pieces, row int, channels span, filter vec.Index) {
	rows, columns := m.Tiling.axes()
	size, taps := m.Tiling.Points(), m.Tiling.Taps
	home := func(s pointSum) vec.Address { return m.home(vec.At(s.tile), filter, vec.At(row*size[1]+s.column)) }
	var sums []pointSum
	for column := range size[1] {
		tiles := m.Tiling.demandAt(p, m.image, [2]bool{row == size[0]-1, column == size[1]-1}).tiles
		whole([4]int{tiles.count[0], tiles.count[1], tiles.count[2]}).each(func(at point, _ [3]int) {
			s := pointSum{tile: tiles.number(at).Const, column: column}
			s.value = m.Load(home(s))
			sums = append(sums, s)
		})
	}
	m.Loop(channels.size, func(channel vec.Index) {
		channel = channel.Add(channels.first, 1)
		weight := func(y, x int, filter vec.Index) vec.Address {
			return m.at(m.Weights, point{vec.At(y), vec.At(x), channel, filter})
		}
		for tap := row; tap < taps[0]*taps[1]; tap += size[0] { // each row fetches a share of the next filters
			m.Prefetch(weight(tap/taps[1], tap%taps[1], filter.Plus(m.Lanes)))
		}
		combiner, down := m.combiner(floats), make([]vec.Value, taps[1])
		for x := range down {
			column := make([]vec.Value, taps[0])
			for y := range column {
				column[y] = m.Load(weight(y, x, filter))
			}
			down[x] = combiner.apply(rows.weights, column)[row] // nothing reads the other rows, so their code is dropped
		}
		weights := combiner.apply(columns.weights, down)
		for _, s := range sums {
			input := m.in.base.Plus(s.tile*m.in.tile+(row*size[1]+s.column)*m.in.point).Add(channel, 1)
			m.Update(s.value, vec.MulAdd, m.Broadcast(input), weights[s.column], s.value)
		}
	})
	for _, s := range sums {
		m.Store(home(s), s.value)
	}
}
