package kernel

import (
	"cmp"
	"math/bits"
	"slices"

	"kiln/asm/target"
	"kiln/asm/vec"
)

// Axis describes a correlation along one axis of an image. Output i, placed at
// First + i*Step, is the sum over t of
//
//	input[Origin + i*Stride + t*Dilation] * weights[FirstTap + t*TapStep]
//
// The input must be readable, as zeros, wherever that reaches outside it.
type Axis struct {
	Count, First, Step       int
	Origin, Stride, Dilation int
	Taps, FirstTap, TapStep  int
	// Repeat, if above 1, does it all that many times, each time with First and
	// FirstTap one higher. It serves the gradient of windows that do not overlap.
	Repeat int
	// Phases, if set, is how many subgrids of columns this stands for, each one further on. See Window.InPhases.
	Phases int
}

// Reach returns the first and last input positions that the axis reads.
func (a Axis) Reach() (first, last int) {
	return a.Origin, a.Origin + (a.Count-1)*a.Stride + (a.Taps-1)*a.Dilation
}

// Subgrids splits a dilated axis of stride 1 into interleaved axes, each of which
// is undilated on the positions that it reads.
func (a Axis) Subgrids() []Axis {
	if a.Stride != 1 || a.Taps == 1 {
		return []Axis{a}
	}
	var subgrids []Axis
	for i := range min(a.Dilation, a.Count) {
		subgrid := a
		subgrid.Count, subgrid.First, subgrid.Step = ceilDiv(a.Count-i, a.Dilation), a.First+i*a.Step, a.Step*a.Dilation
		subgrid.Origin, subgrid.Stride = a.Origin+i, a.Dilation
		subgrids = append(subgrids, subgrid)
	}
	return subgrids
}

func (a Axis) output(i vec.Index) vec.Index { return vec.At(a.First).Add(i, a.Step) }

// through returns a view whose positions are the outputs of y and x.
func (v View) through(y, x Axis) View {
	return v.stepped(1, y.First, y.Step).stepped(2, x.First, x.Step)
}

// inputsOf returns a view whose positions are where the windows of y and x start.
func (v View) inputsOf(y, x Axis) View {
	return v.stepped(1, y.Origin, y.Stride).stepped(2, x.Origin, x.Stride)
}

// tapsOf returns a view of the weights that y and x multiply by, in their order.
func (v View) tapsOf(y, x Axis) View {
	return v.stepped(0, y.FirstTap, y.TapStep).stepped(1, x.FirstTap, x.TapStep)
}

func (v View) stepped(axis, first, step int) View {
	v.Offset += first * v.Stride[axis]
	v.Stride[axis] *= step
	return v
}

// Window is the geometry that a convolution shares with its weight gradient.
type Window struct {
	// Axes holds the subgrids of the rows and of the columns. Every pair is computed.
	Axes              [2][]Axis
	Groups            int
	Channels, Filters int  // of one group
	Depthwise         bool // each filter reads its own channel; Channels and Groups are 1
	// Within, if set, is the channels and filters of smaller groups inside each
	// group. Weights between those are zero, and need not be computed.
	Within [2]int
}

// depth returns the products in each output of the first subgrid.
func (w Window) depth() int { return w.Axes[0][0].Taps * w.Axes[1][0].Taps * w.Channels }

// OneMatrix reports whether all of the outputs meet the same weights, none of which must stay zero.
func (w Window) OneMatrix() bool {
	return w.Groups == 1 && !w.Depthwise && w.Within == [2]int{} && !w.phased() &&
		!slices.ContainsFunc(w.Axes[:], func(subgrids []Axis) bool { return len(subgrids) > 1 || subgrids[0].Repeat > 1 })
}

func (w Window) subgrids(body func(y, x Axis)) {
	for _, y := range w.Axes[0] {
		for _, x := range w.Axes[1] {
			y.Count = cmp.Or(x.Phases, y.Count)
			body(y, x)
		}
	}
}

// inputOf returns the strides at which a subgrid reads its input: for each of
// its outputs, and for each of its taps and channels.
func (w Window) inputOf(in View, y, x Axis) (outputs, taps [3]int, column int) {
	outputs = [3]int{in.Stride[0], y.Stride * in.Stride[1], x.Stride * in.Stride[2]}
	taps = [3]int{y.Dilation * in.Stride[1], x.Dilation * in.Stride[2], in.Stride[3]}
	if w.Depthwise {
		column = 1
	}
	return outputs, taps, column
}

// eachGroup calls body for each group that a region's last axis covers, with the
// region narrowed to it, and the input channel that the group starts at.
func (g *generator) eachGroup(w Window, r region, body func(r region, start vec.Index)) {
	if w.Groups == 1 {
		body(r, vec.Index{})
		return
	}
	r.cut(g.Tiles, 3, w.Filters, func(r region) { body(r, r[3].first.Over(w.Filters).Times(w.Channels)) })
}

// groups is eachGroup for the blocks of nonzero weights. It adds the channels of the group that the region's filters read.
func (g *generator) groups(w Window, r region, body func(r region, start vec.Index, channels span)) {
	g.eachGroup(w, r, func(r region, start vec.Index) {
		all := r[3]
		for _, b := range w.blocks(g.Set, all.size) {
			r[3] = span{all.first.Plus(b.filter), b.filters}
			body(r, start, span{vec.At(b.channel), b.channels})
		}
	})
}

// block is a range of a group's filters, and the channels that they read.
type block struct{ filter, filters, channel, channels int }

// blocks covers a group's nonzero weights with whole vectors of filters.
func (w Window) blocks(set target.Set, filters int) (blocks []block) {
	const most = 16 // each has code of its own
	if w.Within[1] == 0 {
		return []block{{0, filters, 0, w.Channels}}
	}
	width := ceilDiv(set.Vectors(filters), most) * set.Lanes
	for filter := 0; filter < filters; filter += width {
		first, last := filter/w.Within[1], (min(filter+width, w.Filters)-1)/w.Within[1]
		b := block{filter, min(width, filters-filter), first * w.Within[0], (last + 1 - first) * w.Within[0]}
		if n := len(blocks) - 1; n >= 0 && blocks[n].channel == b.channel && blocks[n].channels == b.channels {
			blocks[n].filters += b.filters
		} else {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// density returns the share of the weights that is computed, times the groups.
func (w Window) density(set target.Set) (share float64) {
	for _, b := range w.blocks(set, w.Filters) {
		share += float64(w.Groups*b.filters*b.channels) / float64(w.Filters*w.Channels)
	}
	return share
}

// filterGrain returns the filters that a part must hold a multiple of.
func (g *generator) filterGrain(w Window) int { return w.partFilters(g.Set, g.schedule.Parts) }

// partFilters returns the filters in each of about so many parts.
func (w Window) partFilters(set target.Set, parts int) int {
	if w.Groups > 1 {
		return w.Filters
	}
	vectors := set.Vectors(w.Filters)
	if w.Within[1] > 0 {
		return vectors * set.Lanes
	}
	fewest := max(1, min(int(set.MultiplyAddLatency), vectors/2)) // one row's sums must hide the latency
	if fewest*set.Lanes*w.depth() > set.L2Words {                 // they wait longer for the weights, more of which stay in cache if parts are narrow
		fewest = min(fewest, 2)
	}
	parts = max(1, min(parts, ceilDiv(vectors, fewest)))
	if parts%2 == 1 || vectors%parts != 0 { // a power of two shares evenly among cores
		parts = 1 << (bits.Len(uint(parts)) - 1)
	}
	return ceilDiv(vectors, parts) * set.Lanes
}

// band returns the rows and columns of a block of an image that stays in L2,
// given the words that each position takes.
func (g *generator) band(r region, words int) (rows, columns int) {
	positions := max(16, g.L2Words/2/words)
	return evenly(r[1].size, positions/r[2].size), evenly(r[2].size, positions)
}

// Positions returns the tiles of some size that cover the outputs of one subgrid.
func (w Window) Positions(tile [2]int) int {
	return ceilDiv(w.Axes[0][0].Count, tile[0]) * ceilDiv(w.Axes[1][0].Count, tile[1])
}
