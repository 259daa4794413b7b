package share

import (
	"encoding/binary"
	"slices"
)

// series holds a number for each use of a block.
type series []int

func (s series) minus(t series) series {
	difference := slices.Clone(s)
	for i, x := range t {
		difference[i] -= x
	}
	return difference
}

// variation is equal for series that differ by a constant.
func (s series) variation() string {
	var key []byte
	for _, x := range s {
		key = binary.AppendVarint(key, int64(x-s[0]))
	}
	return string(key)
}

// grid explains offsets by strides. Taken in rising order, each point of an
// array is one stride past an earlier point, or else is itself a new stride.
type grid struct {
	strides []series
	points  map[string][]int // the steps that reach each known variation
}

func (g *grid) place(offsets series) Offset {
	if g.points == nil {
		g.points = map[string][]int{make(series, len(offsets)).variation(): nil}
	}
	steps, known := g.points[offsets.variation()]
	if !known {
		steps = g.reach(offsets)
		g.points[offsets.variation()] = steps
	}
	o := Offset{Const: offsets[0], Steps: steps}
	for i, step := range steps {
		o.Const -= step * g.strides[i][0]
	}
	return o
}

// reach returns the steps to a new point.
func (g *grid) reach(offsets series) []int {
	for i, stride := range g.strides {
		if earlier, ok := g.points[offsets.minus(stride).variation()]; ok {
			return g.stepFrom(earlier, i)
		}
	}
	g.strides = append(g.strides, offsets)
	return g.stepFrom(nil, len(g.strides)-1)
}

func (g *grid) stepFrom(earlier []int, stride int) []int {
	steps := make([]int, len(g.strides))
	copy(steps, earlier)
	steps[stride]++
	return steps
}
