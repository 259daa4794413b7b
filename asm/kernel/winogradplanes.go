package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// An image of few channels comes in planes. Its tiles are one column wide, so
// that a vector of them is transformed at once. Each tap along a row is a piece,
// and all of those read the same transformed row.

// planarColumns is the most tiles in a block of planes, whose products should stay in L1.
const planarColumns = 32

// rowWords returns the words of a transformed row: all that a block reads of one.
func rowWords(set target.Set, x Axis) int {
	return set.Padded((planarColumns-1)*x.Stride + (x.Taps-1)*x.Dilation + 1)
}

func planarLayout(set target.Set, y, x Axis, t Tiling, channels int) transformed {
	row := rowWords(set, x)
	s := transformed{tile: x.Stride, channels: [3]int{channels * row, x.Dilation, row}}
	s.point = len(y.Pieces(t.Taps[0])) * s.channels[0]
	return s
}

// transformPlanes is transformInput for a block of one row of tiles.
func (g *generator) transformPlanes(offset int, t Tiling, in View, y, x Axis, block region) transformed {
	to := planarLayout(g.Set, y, x, t, block[3].size)
	to.base, to.end = g.scratchAt(offset, t.points()*to.point), offset+t.points()*to.point
	rows, columns := t.axes()
	for number, y := range y.Pieces(t.Taps[0]) {
		image := in.stepped(1, y.Origin, y.Stride).stepped(2, x.Origin, 1)
		g.Loop(block[3].size, func(channel vec.Index) {
			g.Tiles((block[2].size-1)*x.Stride+(x.Taps-1)*x.Dilation+1, g.Lanes, func(column vec.Index, lanes int) {
				from := g.at(image, point{block[0].first, block[1].first, column.Add(block[2].first, x.Stride), channel.Add(block[3].first, 1)})
				home := to.base.Plus(number*to.channels[0]).Add(channel, to.channels[2]).Add(column, 1)
				g.Section("transform planes", func() {
					g.transform(rows.input, columns.input, block[1].size+y.Taps-1, 1,
						func(i, _ int) vec.Value { return g.LoadFirst(from.Plus(i*image.Stride[1]), lanes) },
						func(i int, row []vec.Value) { g.Store(home.Plus(i*to.point), row[0]) })
				})
			})
		})
	}
	return to
}
