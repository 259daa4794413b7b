package kernel

import (
	"slices"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// far returns the views that are unlikely to be in cache, once each.
func far(views ...View) (unique []View) {
	for _, v := range views {
		if v.Far && !v.Bypass && v.PerWord <= 1 && !slices.Contains(unique, v) {
			unique = append(unique, v)
		}
	}
	return unique
}

// maxStreams bounds those of one view, each of which adds to the code.
const maxStreams = 48

// streams covers a region of each far view.
func (g *generator) streams(r region, views ...View) (all []vec.Stream) {
	for _, v := range far(views...) {
		if max(r[0].size, 1)*r[1].size*r[2].size*r[3].size > g.L2Words/4 { // it would push out what is in use
			continue
		}
		var extents []extent
		for axis, s := range r[:3] {
			extents = append(extents, extent{s.size, v.Stride[axis]})
		}
		if v.inPanels() {
			extents = append(extents, extent{g.Vectors(r[3].size), g.Lanes * v.Stride[3]}, extent{g.Lanes, 1})
		} else {
			extents = append(extents, extent{r[3].size, v.Stride[3]})
		}
		if streams := cover(vec.Stream{Start: g.upcomingAt(v, r.origin()), Written: v.updated}, extents); len(streams) <= maxStreams {
			all = append(all, streams...)
		}
	}
	return all
}

// upcomingAt is at for a position that may lie past the call's samples. Those that follow in memory may be another core's.
func (g *generator) upcomingAt(v View, p point) vec.Address {
	if chunk := g.schedule.Chunk; v.Batch && chunk == g.schedule.Microbatch && chunk > 0 && p[0].Const >= chunk {
		v.Buffer, p[0] = Next{v.Buffer}, p[0].Plus(-chunk)
	}
	return g.at(v, p)
}

// extent is one axis of a box in memory.
type extent struct{ count, stride int }

// cover returns few streams that touch every cache line of a box, and not many others.
func cover(first vec.Stream, extents []extent) (streams []vec.Stream) {
	extents = slices.DeleteFunc(extents, func(e extent) bool { return e.count == 1 || e.stride == 0 })
	slices.SortFunc(extents, func(a, b extent) int { return a.stride - b.stride })
	joined := []extent{{1, 1}}
	for _, e := range extents {
		last := &joined[len(joined)-1]
		if gap := e.stride - last.count*last.stride; e.stride%last.stride == 0 && gap < max(target.LineWords, e.stride/3) {
			last.count += (e.count - 1) * e.stride / last.stride
		} else {
			joined = append(joined, e)
		}
	}
	// Streams run along the extent that has the most lines, and there is one for each line of the others.
	lines := func(e extent) int { return ceilDiv(e.count*min(e.stride, target.LineWords), target.LineWords) }
	along := slices.MaxFunc(joined, func(a, b extent) int { return lines(a) - lines(b) })
	first.Count, first.Stride = along.count, along.stride
	streams = []vec.Stream{first}
	for _, e := range joined {
		for _, s := range streams {
			for i := 1; i < lines(e) && e != along; i++ {
				s.Start = s.Start.Plus(max(e.stride, target.LineWords))
				streams = append(streams, s)
			}
		}
	}
	return streams
}

// ahead returns the block that comes at least some blocks after one, as blocks tiles a space.
// It looks along one axis only, and so is wrong for the last blocks of a row.
func ahead(block, space region, size [4]int, blocks int) region {
	const rowsPerMiss = 4
	for axis := 2; ; axis-- {
		inRow := 1
		if size[axis] > 0 {
			inRow = ceilDiv(space[axis].size, size[axis])
		}
		outermost := !slices.ContainsFunc(space[:axis], func(s span) bool { return s.size > 1 })
		if axis == 0 || inRow > 1 && (outermost || inRow >= rowsPerMiss*blocks) {
			block[axis].first = block[axis].first.Plus(blocks * max(size[axis], block[axis].size))
			return block
		}
		blocks = ceilDiv(blocks, inRow)
	}
}

func (e Epilogue) viewsThrough(y, x Axis) []View {
	views := e.views()
	for i, v := range views {
		views[i] = v.through(y, x)
	}
	return views
}

// inputStreams covers what a block of outputs reads.
func (g *generator) inputStreams(in View, y, x Axis, block region) []vec.Stream {
	for i, a := range [2]Axis{y, x} {
		s := block[1+i]
		block[1+i] = span{vec.At(a.Origin).Add(s.first, a.Stride), (s.size-1)*a.Stride + (a.Taps-1)*a.Dilation + 1}
	}
	return g.streams(block, in)
}
