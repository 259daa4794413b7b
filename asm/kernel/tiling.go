package kernel

import (
	"fmt"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// Tiling is one of Winograd's algorithms, F(Outputs, Taps) on each axis.
type Tiling struct {
	Outputs, Taps [2]int
	Planar        bool // the input's vectors run along its rows; a tile then has one column
	Whole         bool // the operands are 16-bit integers, and Result is the sum shifted left by LostBits
	unscaled      bool // each point's factor is in the input's transform, and not in the weights'
}

// Points returns the products along each axis of a tile.
func (t Tiling) Points() [2]int {
	return [2]int{t.Outputs[0] + t.Taps[0] - 1, t.Outputs[1] + t.Taps[1] - 1}
}

func (t Tiling) points() int { return t.Points()[0] * t.Points()[1] }

func (t Tiling) axes() (y, x toomCook) {
	if t.Whole {
		return wholeToomCook(t.Outputs[0], t.Taps[0]), wholeToomCook(t.Outputs[1], t.Taps[1])
	}
	y, x = newToomCook(t.Outputs[0], t.Taps[0]), newToomCook(t.Outputs[1], t.Taps[1])
	if t.unscaled {
		y.unscaleWeights()
		x.unscaleWeights()
	}
	return y, x
}

// count returns the tiles that cover a region.
func (t Tiling) count(r region) int {
	return r[0].size * ceilDiv(r[1].size, t.Outputs[0]) * ceilDiv(r[2].size, t.Outputs[1])
}

// block returns the size of a block of an image that holds at most limit tiles.
func (t Tiling) block(r region, limit int) [4]int {
	if t.Planar {
		return [4]int{1, t.Outputs[0], evenly(r[2].size, planarColumns)}
	}
	limit = max(1, limit/r[0].size)
	rows, columns := ceilDiv(r[1].size, t.Outputs[0]), ceilDiv(r[2].size, t.Outputs[1])
	return [4]int{1: evenly(rows, limit/columns) * t.Outputs[0], 2: evenly(columns, limit) * t.Outputs[1]}
}

// transformCycles estimates the transform of one vector of one tile.
func (t Tiling) transformCycles() float64 {
	cycles := float64(1.6 * float64(t.points()))
	if t.Points()[0] > 1 && t.Points()[1] > 1 && !t.Whole { // integers add in twice as many units
		cycles += float64(0.12 * float64(t.points()*(t.Points()[0]+t.Points()[1])))
	}
	return cycles + 4
}

// eachTile calls body for each tile of a block and each vector of its channels,
// with the tile's number in the block.
func (g *generator) eachTile(t Tiling, block region, body func(tile region, number vec.Index)) {
	g.blocks(block, [4]int{1, t.Outputs[0], t.Outputs[1], g.Lanes}, func(tile region) {
		var number vec.Index
		for axis, size := range [3]int{1, t.Outputs[0], t.Outputs[1]} {
			offset := tile[axis].first.Add(block[axis].first, -1)
			number = number.Times(ceilDiv(block[axis].size, size)).Add(offset.Over(size), 1)
		}
		body(tile, number)
	})
}

// transformed is scratch that holds, for each tile of a block and each point, every piece's channels.
type transformed struct {
	base        vec.Address
	tile, point int    // strides
	channels    [3]int // the strides of a piece's row and column, and of a channel
	end         int    // of the scratch in use
}

// transformedLayout pads each tile, and a long point, so that those in use together fall in different cache sets.
func transformedLayout(set target.Set, t Tiling, pieces [2]int, channels int) transformed {
	s := transformed{channels: [3]int{pieces[1] * set.Padded(channels), set.Padded(channels), 1}}
	s.point = pieces[0] * s.channels[0]
	if s.point%set.ConflictWords == 0 {
		s.point += 2 * target.LineWords
	}
	s.tile = t.points()*s.point + target.LineWords
	return s
}

// inputLayout returns where a subgrid's transformed input goes.
func (t Tiling) inputLayout(set target.Set, y, x Axis, channels int) transformed {
	if t.Planar {
		return planarLayout(set, y, x, t, channels)
	}
	return transformedLayout(set, t, t.pieces(y, x).size(), channels)
}

// inputVectors returns how many vectors are transformed for each tile of a subgrid.
func (t Tiling) inputVectors(set target.Set, y, x Axis, channels int) float64 {
	if t.Planar {
		return float64(float64(len(y.Pieces(t.Taps[0]))*channels*set.Vectors(rowWords(set, x))) / planarColumns)
	}
	return float64(t.pieces(y, x).count() * set.Vectors(channels))
}

var onePiece = [2]int{1, 1}

func (g *generator) reserve(offset int, t Tiling, pieces [2]int, block region) transformed {
	s := transformedLayout(g.Set, t, pieces, block[3].size)
	s.end = offset + t.count(block)*s.tile
	s.base = g.scratchAt(offset, s.end-offset)
	return s
}

// transformTiles fills scratch from an image. extra is how many more positions
// than outputs a tile reads on each axis.
func (g *generator) transformTiles(to transformed, t Tiling, y, x matrix, block region, extra [2]int, image View) {
	g.eachTile(t, block, func(tile region, number vec.Index) {
		from := tile.origin()
		home := to.base.Add(number, to.tile).Add(from[3].Add(block[3].first, -1), 1)
		g.Section("transform tile", func() {
			g.transformIn(t.operands(), y, x, tile[1].size+extra[0], tile[2].size+extra[1],
				func(i, j int) vec.Value { return g.Load(g.at(image, from.plus(point{1: vec.At(i), 2: vec.At(j)}))) },
				func(i int, row []vec.Value) {
					for j, v := range row {
						g.Store(home.Plus((i*len(row)+j)*to.point), v)
					}
				})
		})
	})
}

// transformInput transforms the input tiles of a block of outputs. The block's
// last axis is the input's channels.
func (g *generator) transformInput(offset int, t Tiling, in View, y, x Axis, block region) transformed {
	if t.Planar {
		return g.transformPlanes(offset, t, in, y, x, block)
	}
	pieces := t.pieces(y, x)
	block[3].size = g.Padded(block[3].size)
	to := g.reserve(offset, t, pieces.size(), block)
	rows, columns := t.axes()
	pieces.each(func(number int, y, x Axis) {
		piece := to
		piece.base = to.base.Plus(number * to.channels[1])
		g.transformTiles(piece, t, rows.input, columns.input, block, [2]int{y.Taps - 1, x.Taps - 1}, in.inputsOf(y, x))
	})
	return to
}

func (t Tiling) String() string {
	if t.Points()[0] == 1 {
		return fmt.Sprintf("F(%d, %d)", t.Outputs[1], t.Taps[1])
	}
	return fmt.Sprintf("F(%dx%d, %dx%d)", t.Outputs[0], t.Outputs[1], t.Taps[0], t.Taps[1])
}

// algorithm names the tiling as it applies to a window.
func (t Tiling) algorithm(w Window) string {
	switch pieces := t.Pieces(w); {
	case t.Planar:
		return fmt.Sprintf("Winograd %v on planes", t)
	case t.Whole:
		t.Whole = false
		return "int8, " + t.algorithm(w)
	case pieces > 1:
		return fmt.Sprintf("Winograd %v in %d pieces", t, pieces)
	}
	return fmt.Sprintf("Winograd %v", t)
}
