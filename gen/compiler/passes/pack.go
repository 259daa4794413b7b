package passes

import (
	"cmp"
	"slices"

	"kiln/asm/target"
	"kiln/gen/compiler/plan"
)

// tenant is a tensor that needs memory for a time.
type tenant struct {
	*plan.Tensor
	words int
	life  interval
}

// haloShape is equal for tensors whose halos are the same words, with the same contents.
type haloShape struct {
	size    plan.Size
	halo    [2][2]int
	layout  plan.Layout
	perWord int
	zero    uint32
}

// homes is the memory that tensors of one haloShape keep to themselves.
type homes struct {
	offsets []int
	inUse   *timeline // of positions in offsets
}

// pack places the largest first, each at the lowest offset that is free for
// its life. A halo must stay zero, so a tensor that has one shares memory only
// with others of just its shape.
func pack(tenants []tenant) (words int) {
	var always interval
	for _, t := range tenants {
		always = always.join(t.life)
	}
	slices.SortStableFunc(tenants, func(a, b tenant) int { return cmp.Compare(b.words, a.words) })
	memory, reserved := &timeline{time: always}, map[haloShape]*homes{}
	for _, t := range tenants {
		size := target.InOddLines(t.words + target.LineWords/2) // a vector may be read past the last position
		if t.Halo == [2][2]int{} {
			t.Offset = memory.take(size, t.life)
		} else {
			shape := haloShape{t.Size, t.Halo, t.Layout, t.PerWord, t.Zero}
			if reserved[shape] == nil {
				reserved[shape] = &homes{inUse: &timeline{time: always}}
			}
			h := reserved[shape]
			i := h.inUse.take(1, t.life)
			if i == len(h.offsets) {
				h.offsets = append(h.offsets, memory.take(size, always))
			}
			t.Offset = h.offsets[i]
		}
		words = max(words, t.Offset+size)
	}
	return words
}
