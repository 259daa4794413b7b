package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// attended returns the product of some weights and values as an attention layer, or
// nil if they are no softmax of scores, or have a mask or a bias that the layer lacks.
func (n *node) attended(weights, values value) *signal {
	found, ok := scoresBehind(weights)
	if !ok || !varies(values) {
		return nil
	}
	shape, last := shapeOf(weights), len(shapeOf(weights))-1
	outer, queries, keys := shape[:last-1], shape[last-1], shape[last]
	if len(shapeOf(values)) > len(shape) || !slices.Equal(tensor.Broadcast(outer, leadingAxes(values)), outer) {
		return nil
	}
	n.keepSamplesApart(values, len(shapeOf(values))-2)
	scored := tensor.Broadcast(leadingAxes(found.queries), leadingAxes(found.keys))
	q, k, v := n.byHead(found.queries, scored).transposed(turn), n.byHead(found.keys, scored), n.byHead(values, outer).transposed(turn)
	heads, isRagged := tensor.Size(outer), func(v view) bool { return v.lengthAxis() == 2 }
	definition := spec.Layer{
		Kind: spec.Attention, Name: n.layerName(len(n.Inputs)), Shape: spec.Shape{heads * v.shape()[1], queries},
		Heads: heads, Scale: usualScale(found.scale, q.shape()[1]),
	}
	seen := grid{found.terms, outer, queries, keys}
	if isRagged(q) {
		seen.queries = n.real
	}
	if isRagged(k) {
		seen.keys = n.real
	}
	bias, ok := seen.describe(&definition, keys)
	if !ok {
		return nil
	}
	group := gcd(sharing(k), sharing(v))
	definition.KVHeads = heads / group
	own := sliced(heads, 0, heads, group)
	l := n.add(definition, n.sequenceOf(q), n.sequenceOf(k.taken(0, own)), n.sequenceOf(v.taken(0, own)))
	if l.Bias {
		l.tensors[spec.Bias] = bias
	}
	result := whole(l, []int{heads, v.shape()[1], queries}).transposed(turn)
	return n.resultOf(n.reshapeView(result, append(slices.Clone(outer), queries, v.shape()[1])), weights, values)
}

// turn exchanges the last two of three axes.
var turn = []int{0, 2, 1}

func leadingAxes(x value) []int { return shapeOf(x)[:len(shapeOf(x))-2] }

// byHead views a stack of matrices with one axis for all that come before theirs.
func (n *node) byHead(x value, outer []int) view {
	matrix := shapeOf(x)[len(shapeOf(x))-2:]
	v := n.viewOf(x).expanded(slices.Concat(outer, matrix))
	return n.reshapeView(v, slices.Concat([]int{tensor.Size(outer)}, matrix))
}

// sequenceOf lays out heads, their channels and their positions as [C, L].
func (b *builder) sequenceOf(v view) *layer {
	shape := v.shape()
	return b.arrange(v, spec.Shape{shape[0] * shape[1], shape[2]})
}

// sharing counts the heads in a row that are copies of one.
func sharing(v view) int {
	heads := v.offsets[0]
	group := len(heads)
	for h := 1; h < len(heads); h++ {
		if heads[h] != heads[h-1] {
			group = gcd(group, h)
		}
	}
	return group
}

// usualScale gives a scale the language's default, where only rounding tells them apart.
func usualScale(scale float64, headSize int) float64 {
	if usual := 1 / math.Sqrt(float64(headSize)); math.Abs(scale/usual-1) < 5e-7 {
		return usual
	}
	return short(scale)
}

// grid is what is added to the scores of the queries and the keys that are not padding.
type grid struct {
	terms         tensor.Tensor
	heads         []int
	queries, keys int
}

// describe sets the options by which attention adds the same, and returns its bias. The keys beyond the grid's must be hidden.
func (g grid) describe(l *spec.Layer, paddedKeys int) (bias tensor.Tensor, ok bool) {
	shape := padded(g.terms.Shape, len(g.heads)+2)
	matrix := shape[len(g.heads):]
	terms, distances := g.terms.Reshape(tensor.Size(shape[:len(g.heads)]), matrix[0], matrix[1]), g.queries+g.keys-1
	var rows []float64
	for head := range terms.Shape[0] {
		at := func(query, key int) float64 {
			return terms.Data[(head*matrix[0]+min(query, matrix[0]-1))*matrix[1]+min(key, matrix[1]-1)]
		}
		// A softmax ignores what a whole row has in common, which exports of ALiBi rely on.
		relative := func(query, key int) float64 {
			if own := at(query, min(query, g.keys-1)); own > hidden {
				return at(query, key) - own
			}
			return math.NaN()
		}
		row := g.byDistance(at, paddedKeys)
		if row == nil {
			row = g.byDistance(relative, paddedKeys)
		}
		if row == nil {
			return bias, false
		}
		rows = append(rows, row...)
	}
	isSeen := func(term float64) bool { return term > hidden }
	nearest := slices.IndexFunc(rows[:distances], isSeen) + 1 - g.queries
	farthest := g.keys - 1
	for ; farthest > 0 && !isSeen(rows[farthest+g.queries-1]); farthest-- {
	}
	l.Causal = farthest == 0 && g.keys > 1
	if nearest > 1-g.queries {
		l.Reach = -nearest
	} else if !l.Causal && farthest < g.keys-1 {
		l.Reach = farthest
	}
	for i, term := range rows {
		distance := i%distances + 1 - g.queries
		sees := (!l.Causal || distance <= 0) && (l.Reach <= 0 || max(distance, -distance) <= l.Reach)
		if sees != isSeen(term) || sees && !isFinite(term) {
			return bias, false
		}
		if !sees {
			rows[i] = 0
		}
		l.Bias = l.Bias || rows[i] != 0
	}
	bias = vector(rows).Reshape(append(slices.Clone(shape[:len(g.heads)]), distances)...).Expand(append(slices.Clone(g.heads), distances))
	return bias.Reshape(l.Heads, distances), l.Reach == 0 || g.queries-g.keys <= l.Reach
}

// byDistance returns the term for each distance from a query to a key, or nil if no more than that decides it.
func (g grid) byDistance(at func(query, key int) float64, paddedKeys int) []float64 {
	row := make([]float64, g.queries+g.keys-1)
	for query := range g.queries {
		for key := range paddedKeys {
			term, place := at(query, key), key-query+g.queries-1
			switch {
			case math.IsNaN(term), key >= g.keys && term > hidden:
				return nil
			case key >= g.keys:
			case query == 0 || key == 0:
				row[place] = term
			case max(term, row[place]) > hidden && !near(term, row[place]):
				return nil
			}
		}
	}
	return row
}

// near allows for the rounding of terms that were computed in float32.
func near(a, b float64) bool { return math.Abs(a-b) <= 3e-4 }
