package lower

import (
	"math/rand/v2"
	"slices"
	"testing"

	"kiln/gen/compiler/graph"
	"kiln/gen/compiler/plan"
	"kiln/spec"
)

// places lists where a view's elements lie, in order.
func (v view) places() [][4]int {
	all := [][4]int{v.origin}
	for _, r := range v.runs {
		var next [][4]int
		for _, at := range all {
			for i := range r.count {
				next = append(next, advanced(at, r.step, i))
			}
		}
		all = next
	}
	return all
}

// picked lists the elements of an array of one shape that each element of another shape comes from.
func picked(places [][4]int, from, to spec.Shape, source func(index []int) []int) (result [][4]int) {
	for i := range to.Size() {
		index, flat := make([]int, len(to)), 0
		for axis := range to {
			index[axis] = i / to[axis+1:].Size() % to[axis]
		}
		for axis, n := range source(index) {
			flat = flat*from[axis] + n
		}
		result = append(result, places[flat])
	}
	return result
}

func randomShape(random *rand.Rand, size int) (shape spec.Shape) {
	for size > 1 && len(shape) < 4 {
		if n := 1 + random.IntN(size); size%n == 0 {
			shape, size = append(shape, n), size/n
		}
	}
	return append(shape, size)
}

func TestViewsSayWhereElementsLie(t *testing.T) {
	random, changes := rand.New(rand.NewPCG(1, 2)), 0
	for range 500 {
		v := whole(&plan.Tensor{Size: plan.Size{0, 4, 6, 12}})
		for range 4 {
			before := v.places()
			shape := randomShape(random, len(before))
			order, box, sliced := random.Perm(len(shape)), make(graph.Box, len(shape)), slices.Clone(shape)
			for axis, size := range shape {
				box[axis] = spec.Range{Start: random.IntN(size) / 2, Stop: size, Step: 1 + random.IntN(4)/3}
				sliced[axis] = box[axis].Count()
			}
			change, want := transposing(order), picked(before, shape, graph.Pick(shape, order), func(index []int) []int {
				return graph.Pick(index, graph.Inverse(order))
			})
			if random.IntN(2) == 0 {
				change, want = slicing(box), picked(before, shape, sliced, func(index []int) []int {
					for axis, r := range box {
						index[axis] = r.Start + index[axis]*r.Step
					}
					return index
				})
			}
			if changed, ok := change(v, shape); ok {
				if !slices.Equal(changed.places(), want) {
					t.Fatalf("%v as %v, with the axes %v or the box %v, became %v", v, shape, order, box, changed)
				}
				v, changes = changed, changes+1
			}
		}
	}
	if changes < 500 {
		t.Errorf("only %d changes could be views", changes)
	}
}
