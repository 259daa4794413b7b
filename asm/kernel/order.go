package kernel

import (
	"slices"

	"kiln/asm/target"
)

// A tile may take its depths in another order than they come, which changes how its sums round. Where
// two kernels, or two sizes of group, must give the same bits, a product's choice of tiles is narrowed.

// orders lists the groups and stackings that a tile may have.
func (p product) orders(set target.Set, size [4]int) (groups []int, stackings []stacking) {
	groups, stackings = []int{1}, p.stackings(set, size)
	switch {
	case p.sequential:
		return groups, stackings[:1]
	case p.steady:
		return groups, steadyStackings(stackings)
	}
	for group := 2; group <= min(p.depth[p.slide], 7) && p.chains <= 1; group++ {
		groups = append(groups, group)
	}
	return groups, stackings
}

// steadyStackings keeps those that round alike for any rows: the fullest stacking of the
// innermost depths if there is one, and otherwise all that leave the depths in order.
func steadyStackings(all []stacking) []stacking {
	for _, f := range slices.Backward(all) {
		if f.factor > 0 && !f.ofRows && f.axis == 2 {
			return []stacking{f}
		}
	}
	return slices.DeleteFunc(all, func(f stacking) bool { return f.factor > 0 && !f.ofRows })
}
