package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// rawChannels is how many channels' weights are transformed into scratch at a time.
const rawChannels = 32

// multiplyRaw transforms the weights of a few channels, adds their products, and moves on.
func (m products) multiplyRaw(t tile) {
	rows, columns := m.Tiling.axes()
	m.clear(m.home(vec.Index{}, m.panel.first, vec.Index{}), m.tiles*m.tileWords())
	region{2: {size: m.Channels}, 3: m.panel}.cut(m.Tiles, 2, evenly(m.Channels, rawChannels), func(r region) {
		weights, origin := m.weightScratch(m.end(), m.Tiling, r)
		m.transformWeights(floats, r, rows.weights, columns.weights, m.Tiling.Taps,
			func(p point) vec.Address { return m.at(m.Weights, p) },
			func(c cell) { m.Store(m.at(weights, c.at.plus(origin)), c.value) })
		p := m.product
		p.depth[2], p.b.depth[2], p.b.column = r[2].size, weights.Stride[2], weights.Stride[3]
		m.Loop(m.Tiling.points(), func(i vec.Index) {
			m.prefetchTaps(span{r[2].first.Plus(r[2].size), r[2].size}, i)
			p.b.base = m.at(weights, point{1: i, 3: origin[3]})
			p.start = func(at point) vec.Value { return m.Load(m.home(at[2], at[3], i)) }
			m.multiplyPoint(t, p, i, r[2].first)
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

func (m products) multiplyInRegisters() {
	rows, columns := m.Tiling.axes()
	size, taps := m.Tiling.Points(), m.Tiling.Taps
	region{3: m.panel}.cut(m.Tiles, 3, m.Lanes, func(r region) {
		filter := r[3].first
		for i := range size[0] {
			sums := make([]vec.Value, size[1]*m.tiles)
			for k := range sums {
				sums[k] = m.Const(0)
			}
			m.Loop(m.Channels, func(channel vec.Index) {
				for tap := i; tap < taps[0]*taps[1]; tap += size[0] { // each row fetches a share of the next filters
					m.Prefetch(m.at(m.Weights, point{vec.At(tap / taps[1]), vec.At(tap % taps[1]), channel, filter.Plus(m.Lanes)}))
				}
				m.transform(rows.weights, columns.weights, taps[0], taps[1],
					func(y, x int) vec.Value { return m.Load(m.at(m.Weights, point{vec.At(y), vec.At(x), channel, filter})) },
					func(row int, weights []vec.Value) {
						if row != i { // nothing reads it, so its code is dropped
							return
						}
						for k, sum := range sums {
							j, tile := k/m.tiles, k%m.tiles
							input := m.in.base.Plus(tile*m.in.tile+(i*size[1]+j)*m.in.point).Add(channel, 1)
							m.Update(sum, vec.MulAdd, m.Broadcast(input), weights[j], sum)
						}
					})
			})
			for k, sum := range sums {
				m.Store(m.home(vec.At(k%m.tiles), filter, vec.At(i*size[1]+k/m.tiles)), sum)
			}
		}
	})
}
