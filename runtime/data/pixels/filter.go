package pixels

import (
	"math"
	"slices"
)

const (
	weightBits = 13 // the weights of one scaled pixel add up to exactly 1<<weightBits
	groupSize  = 6  // shrinking up to three times takes one group
)

// filter is an axis's weights, for each of the source's pixels.
type filter struct {
	axis
	groups []group
	widest int // the most pixels that one scaled pixel takes from
}

// group is the weights of neighbouring pixels, of which the last may be 0.
type group struct {
	first   uint32
	weights [groupSize]uint32
	last    bool // of its scaled pixel's groups
}

// set makes the filter for an axis, in the memory of the last one.
func (f *filter) set(a axis) {
	if f.axis == a {
		return
	}
	*f = filter{axis: a, groups: slices.Grow(f.groups[:0], 2*a.pixels/groupSize+2*a.scaled)}
	for i := range a.scaled {
		f.weigh(i)
	}
}

// weigh adds the groups of scaled pixel i. It rounds running sums, not weights, so that the errors do not add up.
func (f *filter) weigh(i int) {
	low, high := f.reach(i)
	var total, before int64
	for block := low; block < high; block++ {
		total += f.height(i, block)
	}
	count, given := 0, uint32(0)
	for block := low; block < high; block++ {
		height, start := f.height(i, block), f.edge(block)
		pixels := int64(f.edge(block+1) - start)
		for k := range pixels {
			if count%groupSize == 0 {
				f.groups = append(f.groups, group{first: uint32(start) + uint32(k)})
			}
			share := float64(before*pixels+height*(k+1)) / float64(total*pixels)
			due := uint32(math.Round(share * (1 << weightBits)))
			f.groups[len(f.groups)-1].weights[count%groupSize] = due - given
			count, given = count+1, due
		}
		before += height
	}
	f.groups[len(f.groups)-1].last, f.widest = true, max(f.widest, count)
}

// apply scales a row. Past its end, src has groupSize pixels of any value.
func (f *filter) apply(dst, src []packed) {
	groups, x, sum := f.groups, 0, half
	for i := range groups {
		g := &groups[i]
		first, end := int(g.first), int(g.first)+groupSize
		p, w := src[first:end:end], &g.weights
		sum += p[0]*packed(w[0]) + p[1]*packed(w[1]) + p[2]*packed(w[2]) + p[3]*packed(w[3]) + p[4]*packed(w[4]) + p[5]*packed(w[5])
		if g.last {
			dst[x] = sum >> weightBits & white
			x, sum = x+1, half
		}
	}
}

// resized returns a slice of n values, in the given one's memory if that has room.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
