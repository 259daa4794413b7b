package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// move rearranges a constant's values, or the places of a signal's.
func (n *node) move(x value, rearrange func(tensor.Tensor) tensor.Tensor) value {
	if t, ok := x.(tensor.Tensor); ok {
		return rearrange(t)
	}
	v := n.viewOf(x)
	before := v.places.Data
	if v.places = rearrange(v.places); len(v.places.Data) == 0 {
		return v.places // empty, and so the same for any input
	}
	n.keepBatchFirst(x, len(v.places.Shape) == 0)
	if n.inOrder(v) {
		v = n.whole(v.layer, v.places.Shape)
	} else if l := n.shuffled(v); l != nil {
		v = n.whole(l, v.places.Shape)
	} else if len(before) != len(v.places.Data) || &before[0] != &v.places.Data[0] {
		v.mover = n.Op + " " + quote(label(n.Node))
	}
	return n.resultOf(v, x)
}

// reshaped takes the new shape for one sample, and for two of an open batch.
func (n *node) reshaped(x value, one, two []int) value {
	return withBatch(n.move(x, func(t tensor.Tensor) tensor.Tensor { return t.Reshape(one...) }), reshapedBatch(x, one, two))
}

// squeezed drops axes of size 1.
func (n *node) squeezed(x value, axes ...int) value {
	return n.regrouped(x, func(shape []int) []int { return tensor.Pick(shape, tensor.Others(axes, len(shape))) })
}

// flattened makes a matrix whose columns are the axes from one on.
func (n *node) flattened(x value, axis int) value {
	return n.regrouped(x, func(shape []int) []int {
		return []int{spec.Shape(shape[:axis]).Size(), spec.Shape(shape[axis:]).Size()}
	})
}

func (n *node) transposed(x value, order ...int) value {
	n.keepBatchFirst(x, len(order) > 0 && order[0] != 0)
	return withBatch(n.move(x, func(t tensor.Tensor) tensor.Tensor { return t.Transpose(order) }), transposedBatch(x, order))
}

// taken picks places along an axis; a negative one gives zero.
func (n *node) taken(x value, axis int, places []int) value {
	if n.keepSamplesApart(x, axis); slices.Equal(places, tensor.Range(0, shapeOf(x)[axis])) {
		return x
	}
	fill := 0.0
	if _, varies := x.(*signal); varies {
		fill = zero
	}
	return n.move(x, func(t tensor.Tensor) tensor.Tensor { return t.Take(axis, places, fill) })
}

// target resolves the sizes that a Reshape leaves to its input.
func (n *node) target(from []int) []int {
	to := n.constant(1).Ints()
	for axis, size := range to {
		if size == 0 && !n.flag("allowzero") {
			to[axis] = from[tensor.Axis(axis, len(from))]
		}
	}
	if open := slices.Index(to, -1); open >= 0 {
		to[open] = 1
		to[open] = spec.Shape(from).Size() / max(1, tensor.Size(to))
	}
	return to
}

func reshape(n *node) value {
	to := n.target(n.declaredShape())
	if _, varies := n.input(0).(*signal); varies && n.batch > 1 {
		n.keepBatchFirst(n.input(0), len(to) == 0 || to[0]%n.batch != 0)
		to[0] /= n.batch
	}
	return n.reshaped(n.input(0), to, n.twin().target(shapeForTwo(n.input(0))))
}

func flatten(n *node) value {
	axis := n.rank()
	if n.int("axis", 1) != axis {
		axis = n.axis(1)
	}
	n.keepBatchFirst(n.input(0), axis == 0)
	return n.flattened(n.input(0), axis)
}

func squeeze(n *node) value {
	from, axes := shapeOf(n.input(0)), tensor.Axes(n.list("axes", 1), n.rank())
	if len(axes) == 0 {
		declared := n.declaredShape()
		axes = slices.DeleteFunc(tensor.Range(0, len(from)), func(axis int) bool { return declared[axis] != 1 })
	}
	n.keepBatchFirst(n.input(0), slices.Contains(axes, 0))
	return n.squeezed(n.input(0), axes...)
}

func unsqueeze(n *node) value {
	axes := n.list("axes", 1)
	axes = tensor.Axes(axes, n.rank()+len(axes))
	n.keepBatchFirst(n.input(0), slices.Contains(axes, 0))
	return n.regrouped(n.input(0), func(shape []int) []int {
		for _, axis := range slices.Sorted(slices.Values(axes)) {
			shape = slices.Insert(shape, axis, 1)
		}
		return shape
	})
}

func transpose(n *node) value {
	order := n.ints("perm")
	if len(order) == 0 {
		order = tensor.Range(0, n.rank())
		slices.Reverse(order)
	}
	return n.transposed(n.input(0), order...)
}

func slice(n *node) value {
	x, declared, spans, twins := n.input(0), n.declaredShape(), n.spans(), n.twin().spans()
	if len(twins) != len(spans) {
		tensor.Fail(countsSamples)
	}
	for i, s := range spans {
		length := declared[s.axis]
		if holdsBatch(x, s.axis) {
			if toTheEnd := s.end > tensor.Limit || s.end >= length && twins[i].end >= 2*s.end; s.start != 0 || s.step != 1 || !toTheEnd {
				tensor.Fail(mixesSamples)
			}
		} else if batchOf(x).axis != 0 && s != twins[i] {
			tensor.Fail(countsSamples)
		}
		if places := sliced(length, s.start, s.end, s.step); len(places) < length || s.step < 0 {
			x = n.taken(x, s.axis, places)
		}
	}
	return x
}

// span is what a Slice keeps of one axis.
type span struct{ axis, start, end, step int }

func (n *node) spans() (spans []span) {
	starts, ends, axes, steps := n.list("starts", 1), n.list("ends", 2), n.list("axes", 3), n.list("steps", 4)
	if len(axes) == 0 {
		axes = tensor.Range(0, len(starts))
	}
	if len(steps) == 0 {
		steps = slices.Repeat([]int{1}, len(starts))
	}
	if len(ends) != len(starts) || len(axes) != len(starts) || len(steps) != len(starts) || slices.Contains(steps, 0) {
		tensor.Fail("its starts, ends, axes and steps do not agree")
	}
	for i, axis := range tensor.Axes(axes, n.rank()) {
		if steps[i] < 0 && ends[i] > tensor.Limit {
			ends[i] = -ends[i] // runtimes read the largest integer as "to the end", in either direction
		}
		spans = append(spans, span{axis, starts[i], ends[i], steps[i]})
	}
	return spans
}

// sliced lists the places that Python's [start:end:step] picks.
func sliced(length, start, end, step int) []int {
	if start < 0 {
		start += length
	}
	if end < 0 {
		end += length
	}
	var places []int
	if step > 0 {
		for i := max(start, 0); i < min(end, length); i += step {
			places = append(places, i)
		}
		return places
	}
	for i := min(max(start, 0), length-1); i > max(end, -1); i += step {
		places = append(places, i)
	}
	return places
}

func split(n *node) value {
	axis, sizes := n.axis(0), n.list("split", 1)
	length := shapeOf(n.input(0))[axis]
	if len(sizes) == 0 {
		sizes = slices.Repeat([]int{(length + len(n.Outputs) - 1) / len(n.Outputs)}, len(n.Outputs))
	}
	parts, first := make([]value, len(sizes)), 0
	for i, size := range sizes {
		parts[i] = n.taken(n.input(0), axis, sliced(length, first, first+size, 1))
		first += size
	}
	return parts
}

func gather(n *node) value {
	axis, from, indices := n.axis(0), shapeOf(n.input(0)), n.constant(1)
	places := indices.Ints()
	for i, place := range places {
		if place < -from[axis] {
			tensor.Fail("there is no index %d among %d", place, from[axis])
		} else if place < 0 {
			places[i] += from[axis]
		}
	}
	return n.regrouped(n.taken(n.input(0), axis, places), func(shape []int) []int {
		return slices.Concat(shape[:axis], indices.Shape, shape[axis+1:])
	})
}

func expand(n *node) value {
	to := n.constant(1).Ints()
	n.keepBatchFirst(n.input(0), len(to) > n.rank())
	if _, varies := n.input(0).(*signal); varies && n.batch > 1 && len(to) == n.rank() {
		to[0] = 1
	}
	for axis, size := range n.twin().constant(1).Ints() {
		// Another axis as long as the batch would pair each sample with each.
		if place := batchOf(n.input(0)); place.axis != 0 && place.axis != axis-len(to) && axis < len(to) && size != to[axis] {
			tensor.Fail(countsSamples)
		}
	}
	return n.move(n.input(0), func(t tensor.Tensor) tensor.Tensor { return t.Expand(to) })
}

func tile(n *node) value {
	x, repeats := n.input(0), n.constant(1).Ints()
	if len(repeats) != n.rank() {
		tensor.Fail("it has %d repeats for %d axes", len(repeats), n.rank())
	}
	for axis, count := range repeats {
		if length := shapeOf(x)[axis]; count != 1 {
			places := make([]int, tensor.Size([]int{length, count}))
			for i := range places {
				places[i] = i % length
			}
			x = n.taken(x, axis, places)
		}
	}
	return x
}

// borders say which place a padded cell repeats, by Pad's mode.
var borders = map[string]func(place, length int) int{
	"constant": func(int, int) int { return zero },
	"edge":     func(place, length int) int { return min(max(place, 0), length-1) },
	"wrap":     func(place, length int) int { return (place%length + length) % length },
	"reflect": func(place, length int) int {
		period := max(1, 2*length-2)
		place = (place%period + period) % period
		return min(place, period-place)
	},
}

func pad(n *node) value {
	x, pads, axes, mode := n.input(0), n.list("pads", 1), tensor.Range(0, n.rank()), n.text("mode", "constant")
	if n.has(3) {
		axes = tensor.Axes(n.constant(3).Ints(), n.rank())
	}
	if borders[mode] == nil || len(pads) != 2*len(axes) {
		tensor.Fail("its mode or its number of pads is wrong")
	}
	for i, axis := range axes {
		length, before, after := shapeOf(x)[axis], pads[i], pads[i+len(axes)]
		if before == 0 && after == 0 {
			continue
		}
		if length == 0 || mode == "constant" && n.number("value", 2, 0) != 0 {
			tensor.Fail("kiln pads only with zeros")
		}
		places := make([]int, tensor.Size([]int{before + length + after}))
		for j := range places {
			if places[j] = j - before; j < before || j >= before+length {
				places[j] = borders[mode](j-before, length)
			}
		}
		x = n.taken(x, axis, places)
	}
	return x
}

func concat(n *node) value {
	axis := n.axis(1)
	var constants []tensor.Tensor
	var views []view
	for i := range n.inputs {
		if t, ok := n.input(i).(tensor.Tensor); ok {
			constants = append(constants, t)
		} else {
			n.keepSamplesApart(n.inputs[i], axis)
			views = append(views, n.view(i))
		}
	}
	if len(views) == 0 {
		return tensor.Concat(axis, constants)
	}
	if slices.ContainsFunc(constants, func(t tensor.Tensor) bool { return len(t.Data) > 0 }) {
		tensor.Fail("it joins a constant to values that depend on the input")
	}
	return n.resultOf(n.join(views, axis), n.inputs...)
}

// join concatenates layers by their channels, and leaves it to the places to
// say where on the ONNX axis each part belongs.
func (b *builder) join(views []view, axis int) view {
	if len(views) == 1 {
		return views[0]
	}
	for i := range views {
		views[i] = b.compact(views[i])
	}
	plane := views[0].layer.Shape[1:]
	if slices.ContainsFunc(views, func(v view) bool { return !slices.Equal(v.layer.Shape[1:], plane) }) {
		plane = nil
		for i, v := range views {
			views[i] = b.whole(b.arrange(v, spec.Shape{len(v.places.Data)}), v.places.Shape)
		}
	}
	joined, parts, offset := &layer{Layer: spec.Layer{Kind: spec.Concat}}, make([]tensor.Tensor, len(views)), 0
	for i, v := range views {
		parts[i] = v.places.Map(func(place float64) float64 { return place + float64(offset) })
		offset += len(v.places.Data)
		joined.from = append(joined.from, v.layer)
	}
	joined.Shape = append(spec.Shape{offset / plane.Size()}, plane...)
	result := view{layer: b.add(joined), places: tensor.Concat(axis, parts), mover: "a Concat"}
	if b.inOrder(result) {
		return b.whole(joined, result.places.Shape)
	}
	return result
}
