package kernel

// samples runs through a convolution's samples, in groups that share a pass over the weights.
func (c Conv) samples(g *generator, r region, body func(region)) {
	dense := c.Groups <= 1 && c.Within[1] == 0 && !c.Depthwise && c.Positions([2]int{1, 1}) == 1
	switch {
	case dense && g.schedule.Varying && !c.Skipping.on():
		c.samplesByPanel(g, r, body)
	case dense && g.schedule.AnyCount && g.Assembly && c.WeightUse(g.Set).Words > g.L1Words:
		g.inGroups(r, halvings(g.schedule.Microbatch), body)
	default:
		g.samples(r, g.schedule.Microbatch, body)
	}
}

// samplesByPanel has one panel of weights meet all the samples while it is in cache, so that a few left over cost only their arithmetic.
func (c Conv) samplesByPanel(g *generator, r region, body func(region)) {
	const manySamples = 240
	p := c.product(c.Axes[0][0], c.Axes[1][0])
	t := g.tileFor(p, [4]int{manySamples, 1, 1, r[3].size})
	width := t.vectors * g.Lanes
	if p.depthCount()*r[3].size <= g.L1Words {
		width = r[3].size
	}
	r.cut(g.Tiles, 3, width, func(panel region) { g.inGroups(panel, g.groupsOf(t.rows[0]), body) })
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
