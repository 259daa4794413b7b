package kernel

import "kiln/asm/vec"

// The last point of each axis, at infinity, multiplies a tile's last tap and serves only
// its last output. So it needs no product with a short piece, or for a tile that the image's edge cuts short.

// demand is the products that a point needs.
type demand struct {
	pieces [2]int
	tiles  tileBox
}

// tileBox is some of a block's tiles, as the rows of a product.
type tileBox struct {
	count [3]int
	step  [3]int // in the numbers of the tiles
}

func (b tileBox) size() int { return b.count[0] * b.count[1] * b.count[2] }

func (b tileBox) number(at point) vec.Index {
	return at[0].Times(b.step[0]).Add(at[1], b.step[1]).Add(at[2], b.step[2])
}

// strides returns those of the box in scratch whose tiles are some words apart.
func (b tileBox) strides(words int) [3]int {
	return [3]int{b.step[0] * words, b.step[1] * words, b.step[2] * words}
}

// merged joins the axes that run on into each other, which gives register tiles more choice.
func (b tileBox) merged() tileBox {
	for _, axis := range []int{1, 0, 1} {
		if b.count[axis+1] == 1 {
			b.step[axis+1] = b.step[axis]
		}
		if b.step[axis] == b.count[axis+1]*b.step[axis+1] {
			b.count[axis], b.count[axis+1] = 1, b.count[axis]*b.count[axis+1]
		}
	}
	return b
}

// tilesAlong returns how many tiles of a block's axis need its other points, and its last.
func (t Tiling) tilesAlong(block region, axis int) (all, atLast int) {
	const mostProducts = 24 // along the axis; one saved of more than these is not worth code of its own
	size, outputs := block[1+axis].size, t.Outputs[axis]
	all = ceilDiv(size, outputs)
	if t.Taps[axis] == 1 || all*t.Points()[axis] > mostProducts {
		return all, all
	}
	return all, size / outputs
}

// demandAt returns the demand of a point that is, or is not, the last on each axis.
func (t Tiling) demandAt(p pieces, block region, last [2]bool) demand {
	d := demand{pieces: p.size(), tiles: tileBox{count: [3]int{block[0].size}}}
	var all [2]int
	for axis := range 2 {
		var atLast int
		all[axis], atLast = t.tilesAlong(block, axis)
		d.tiles.count[1+axis] = all[axis]
		if last[axis] {
			d.pieces[axis], d.tiles.count[1+axis] = t.full(p, axis), atLast
		}
	}
	d.tiles.step = [3]int{all[0] * all[1], all[1], 1}
	d.tiles = d.tiles.merged()
	return d
}

// full returns how many of an axis's pieces have all of a tile's taps.
func (t Tiling) full(p pieces, axis int) int {
	for i, piece := range p[axis] {
		if piece.Taps < t.Taps[axis] {
			return i
		}
	}
	return len(p[axis])
}

// products returns how many pairs of a point and a piece count.
func (t Tiling) products(p pieces) int {
	along := func(axis int) int { return (t.Points()[axis]-1)*len(p[axis]) + t.full(p, axis) }
	return along(0) * along(1)
}

// needed returns the share of a block's products that is left when the tiles at its edges skip some.
func (t Tiling) needed(block region) float64 {
	along := func(axis int) float64 {
		all, atLast := t.tilesAlong(block, axis)
		return 1 - float64(all-atLast)/float64(all*t.Points()[axis])
	}
	return along(0) * along(1)
}

// eachPoint calls body with each point's number and demand. Points of like demand share a loop.
func (g *generator) eachPoint(t Tiling, p pieces, block region, body func(point vec.Index, d demand)) {
	usual := t.demandAt(p, block, [2]bool{})
	apart := [2]bool{t.demandAt(p, block, [2]bool{0: true}) != usual, t.demandAt(p, block, [2]bool{1: true}) != usual}
	if apart == [2]bool{} {
		g.Loop(t.points(), func(i vec.Index) { body(i, usual) })
		return
	}
	along := func(axis int, body func(i vec.Index, last bool)) {
		points := t.Points()[axis]
		if !apart[axis] {
			g.Loop(points, func(i vec.Index) { body(i, false) })
			return
		}
		g.Loop(points-1, func(i vec.Index) { body(i, false) })
		body(vec.At(points-1), true)
	}
	along(0, func(i vec.Index, lastRow bool) {
		along(1, func(j vec.Index, lastColumn bool) {
			if d := t.demandAt(p, block, [2]bool{lastRow, lastColumn}); d.tiles.size() > 0 {
				body(j.Add(i, t.Points()[1]), d)
			}
		})
	})
}

// oneTile is a block whose tile needs every point.
func (t Tiling) oneTile() region { return whole([4]int{1, t.Outputs[0], t.Outputs[1]}) }
