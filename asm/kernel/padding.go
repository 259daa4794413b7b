package kernel

import (
	"slices"

	"kiln/asm/vec"
)

// Much of a small image's windows lies in its padding: 18% of a 3x3 window's on 7x7. If the channels
// are many, it pays to give each tap and each edge code of its own, which leaves those products out.

// padding says which of a convolution's products are with zeros.
type padding struct {
	axes  [2]Axis
	image [2]int
}

// skippedPadding returns nil unless skipping it is worth the code.
func (c Conv) skippedPadding(y, x Axis) *padding {
	const fewestChannels, mostTaps, mostLive = 32, 9, 0.92
	p := &padding{[2]Axis{y, x}, c.ZeroOutside}
	if c.ZeroOutside == [2]int{} || c.Skipping.on() || c.Channels < fewestChannels || y.Taps*x.Taps > mostTaps || p.liveShare() > mostLive {
		return nil
	}
	return p
}

func (p *padding) inside(axis, output, tap int) bool {
	a := p.axes[axis]
	at := a.Origin + output*a.Stride + tap*a.Dilation
	return at >= 0 && at < p.image[axis]
}

// liveShare returns the share of the products that meet the image.
func (p *padding) liveShare() float64 {
	if p == nil {
		return 1
	}
	live, all := [2]int{}, 1
	for axis, a := range p.axes {
		for i := range a.Count * a.Taps {
			if p.inside(axis, i/a.Taps, i%a.Taps) {
				live[axis]++
			}
		}
		all *= a.Count * a.Taps
	}
	return float64(live[0]*live[1]) / float64(all)
}

// live returns the cells that may meet the image at a tap. Only one whose position is a constant is known not to.
func (p *padding) live(cells []cell, tap [3]int) []cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c cell) bool {
		outside := func(axis int) bool {
			at := c.at[1+axis]
			return at == vec.At(at.Const) && !p.inside(axis, at.Const, tap[axis])
		}
		return outside(0) || outside(1)
	})
}

// edgesApart is a Tiler that keeps the first and last tiles out of the loop, so that their positions are constants.
func (g *generator) edgesApart(total, size int, body func(first vec.Index, size int)) {
	tiles := ceilDiv(total, size)
	body(vec.At(0), min(size, total))
	g.Loop(tiles-2, func(i vec.Index) { body(i.Plus(1).Times(size), size) })
	if last := (tiles - 1) * size; last > 0 {
		body(vec.At(last), total-last)
	}
}

// tilesOf covers a product's rows with tiles of a size.
func (g *generator) tilesOf(p product, r region, size [4]int, body func(region)) {
	if p.padding == nil {
		g.blocks(r, size, body)
		return
	}
	r.cut(g.Tiles, 0, size[0], func(r region) {
		r.cut(g.edgesApart, 1, size[1], func(r region) { r.cut(g.edgesApart, 2, size[2], body) })
	})
}

// throughTaps calls body for a few channels at a time of each tap, with the cells that it serves.
func (g *generator) throughTaps(p product, cells []cell, body func(depth region, live []cell)) {
	const unrolledProducts = 128
	whole([4]int{p.depth[0], p.depth[1], 1}).each(func(at point, tap [3]int) {
		if live := p.padding.live(cells, tap); len(live) > 0 {
			channels := region{{at[0], 1}, {at[1], 1}, {size: p.depth[2]}}
			channels.cut(g.Tiles, 2, evenly(p.depth[2], unrolledProducts/len(cells)), func(depth region) { body(depth, live) })
		}
	})
}
