package kernel

import "kiln/asm/vec"

// samples runs through a convolution's samples. Where their number varies, one panel of
// weights meets all of them while it is in cache, so that a few left over cost only their arithmetic.
func (c Conv) samples(g *generator, r region, body func(region)) {
	if !g.schedule.Varying || c.Groups > 1 || c.Within[1] > 0 || c.Depthwise || c.Positions([2]int{1, 1}) > 1 {
		g.samples(r, g.schedule.Microbatch, body)
		return
	}
	const manySamples = 240
	p := c.product(c.Axes[0][0], c.Axes[1][0])
	t := g.tileFor(p, [4]int{manySamples, 1, 1, r[3].size})
	width := t.vectors * g.Lanes
	if p.depthCount()*r[3].size <= g.L1Words {
		width = r[3].size
	}
	r.cut(g.Tiles, 3, width, func(panel region) {
		g.Samples(g.groupsOf(t.rows[0]), func(first vec.Index, size int) {
			panel[0] = span{first, size}
			body(panel)
		})
	})
}

// groupsOf returns the sizes of group for a tile of some rows. Each group fetches the next
// panel as it goes, so the first should be most of the samples.
func (g *generator) groupsOf(rows int) []int {
	if !g.Assembly {
		return halvings(rows)
	}
	sizes := []int{8 * rows, 4 * rows, 2 * rows}
	for ; rows > 6; rows = ceilDiv(rows, 2) {
		sizes = append(sizes, rows)
	}
	for ; rows > 0; rows-- {
		sizes = append(sizes, rows)
	}
	return sizes
}
