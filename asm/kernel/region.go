package kernel

import (
	"cmp"

	"kiln/asm/vec"
)

// span is a range of positions on one axis.
type span struct {
	first vec.Index
	size  int
}

// region is a box of positions.
type region [4]span

func whole(size [4]int) (r region) {
	for axis, n := range size {
		r[axis].size = n
	}
	return r
}

func (r region) origin() point { return point{r[0].first, r[1].first, r[2].first, r[3].first} }

func (r region) size() [4]int { return [4]int{r[0].size, r[1].size, r[2].size, r[3].size} }

// cut tiles one axis of a region.
func (r region) cut(tiler vec.Tiler, axis, size int, body func(region)) {
	tiler(r[axis].size, size, func(first vec.Index, size int) {
		piece := r
		piece[axis] = span{r[axis].first.Add(first, 1), size}
		body(piece)
	})
}

// blocks tiles a region, the first axis outermost. A size of zero leaves its axis whole.
func (g *generator) blocks(r region, size [4]int, body func(region)) {
	for axis, n := range size {
		if n > 0 {
			size[axis] = 0
			r.cut(g.Tiles, axis, n, func(r region) { g.blocks(r, size, body) })
			return
		}
	}
	body(r)
}

// parts cuts a region into the kernel's parts, each a multiple of grain.
func (g *generator) parts(r region, grain [4]int, body func(region)) {
	if grid := g.schedule.Grid; grid != [4]int{} {
		g.grid(r, grid, body)
		return
	}
	axis := 3
	if !g.schedule.ByChannel {
		axis = 1
		if rows := ceilDiv(r[1].size, grain[1]); rows == 1 || 2*rows <= g.schedule.Parts && r[2].size > rows*grain[2] {
			axis = 2
		}
	}
	grains := ceilDiv(r[axis].size, grain[axis])
	r.cut(g.Parts, axis, evenly(grains, ceilDiv(grains, max(g.schedule.Parts, 1)))*grain[axis], body)
}

// grid cuts a region into parts of a size. Those with the same filters are neighbours, since they share weights.
func (g *generator) grid(r region, size [4]int, body func(region)) {
	r.cut(g.Tiles, 3, cmp.Or(size[3], r[3].size), func(r region) {
		g.blocks(r, [4]int{size[0], size[1]}, func(r region) { r.cut(g.Parts, 2, cmp.Or(size[2], r[2].size), body) })
	})
}

// samples runs through the kernel's samples, up to a microbatch at a time.
func (g *generator) samples(r region, microbatch int, body func(region)) {
	sizes := []int{1}
	switch {
	case microbatch > 8:
		sizes = []int{microbatch, 4, 1}
	case microbatch > 1:
		sizes = []int{microbatch, 1}
	}
	g.inGroups(r, sizes, body)
}

func (g *generator) inGroups(r region, sizes []int, body func(region)) {
	g.Samples(sizes, func(first vec.Index, size int) {
		r[0] = span{first, size}
		body(r)
	})
}

// halvings returns sizes of group that take any number of samples in a few turns, once the first has had its share.
func halvings(first int) []int {
	sizes := []int{first}
	for size := first; size > 1; {
		size = ceilDiv(size, 2)
		sizes = append(sizes, size)
	}
	return sizes
}

// each calls body for every position of a region's first three axes, unrolled.
func (r region) each(body func(at point, offset [3]int)) {
	for i := range r[0].size {
		for j := range r[1].size {
			for k := range r[2].size {
				body(point{r[0].first.Plus(i), r[1].first.Plus(j), r[2].first.Plus(k), r[3].first}, [3]int{i, j, k})
			}
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// evenly returns a size of at most limit that cuts total into equal pieces if
// it can: a smaller last piece needs code of its own.
func evenly(total, limit int) int {
	limit = max(1, min(limit, total))
	for size := limit; 2*size > limit; size-- {
		if total%size == 0 {
			return size
		}
	}
	return ceilDiv(total, ceilDiv(total, limit))
}
