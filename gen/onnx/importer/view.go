package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// view is an ONNX tensor whose values a layer computes.
type view struct {
	layer  *layer
	places tensor.Tensor // where each value is in the layer's result, in C, H, W order
	mover  string        // the node that last rearranged them, for messages
}

// zero is the place of a value that is padding.
const zero = -1

// whole views all of a layer's result, in order.
func (b *builder) whole(l *layer, shape []int) view {
	size := tensor.Size(l.Shape)
	if size > len(b.counting) {
		b.counting = tensor.Generate([]int{size}, func(i int) float64 { return float64(i) }).Data
	}
	return view{layer: l, places: tensor.Tensor{Data: b.counting[:size]}.Reshape(shape...)}
}

// with returns the same view of another layer of the same size.
func (v view) with(l *layer) view {
	v.layer = l
	return v
}

// first puts some axes first, as the rows of a matrix.
func (v view) first(axes ...int) view {
	v.places = v.places.Matrix(axes)
	return v
}

// follows reports whether the value number i has the place at(i), for every i.
func (v view) follows(at func(i int) int) bool {
	for i, place := range v.places.Data {
		if int(place) != at(i) {
			return false
		}
	}
	return true
}

func (b *builder) inOrder(v view) bool {
	return len(v.places.Data) == v.layer.Shape.Size() &&
		(&v.places.Data[0] == &b.counting[0] || v.follows(func(i int) int { return i }))
}

// isPermutation reports whether the view has each of the layer's values once.
func (b *builder) isPermutation(v view) bool {
	return b.inOrder(v) || len(v.places.Data) == v.layer.Shape.Size() && v.covers()
}

// covers reports whether the view has all of the layer's values, and no padding.
func (v view) covers() bool {
	seen := make([]bool, v.layer.Shape.Size())
	for _, place := range v.places.Data {
		if place == zero {
			return false
		}
		seen[int(place)] = true
	}
	return !slices.Contains(seen, false)
}

// compact returns an equal view that is a permutation, so that its layer can stand for it.
func (b *builder) compact(v view) view {
	if b.isPermutation(v) {
		return v
	}
	if compacted, ok := b.compactChannels(v); ok {
		return compacted
	}
	return b.whole(b.arrange(v, spec.Shape{len(v.places.Data)}), v.places.Shape)
}

// compactChannels tries the axes that usually hold the channels.
func (b *builder) compactChannels(v view) (view, bool) {
	shape := v.places.Shape
	if len(shape) < 3 {
		return v, false
	}
	for _, axis := range []int{1, len(shape) - 1} {
		if l := b.wire(v.first(axis), imageShape(v, axis)); l != nil {
			return b.restored(l, []int{axis}, shape), true
		}
	}
	return v, false
}

// imageShape is the layer shape with some of a view's axes as its channels.
func imageShape(v view, axes ...int) spec.Shape {
	shape := v.places.Shape
	plane := spec.Shape(tensor.Pick(shape, tensor.Others(axes, len(shape))))
	if own := v.layer.Shape[1:]; plane.Size() == own.Size() {
		plane = own
	} else if plane = slices.DeleteFunc(plane, func(size int) bool { return size == 1 }); len(plane) > 2 {
		plane = spec.Shape{plane.Size()}
	}
	return append(spec.Shape{tensor.Size(tensor.Pick(shape, axes))}, plane...)
}

// channels returns a layer that has some of a view's axes as its channels.
func (b *builder) channels(v view, axes ...int) *layer {
	return b.arrange(v.first(axes...), imageShape(v, axes...))
}

// restored undoes channels: it views a layer as a tensor whose given axes are the channels.
func (b *builder) restored(l *layer, axes, shape []int) view {
	v := b.whole(l, l.Shape)
	v.places = v.places.FromMatrix(axes, shape)
	return v
}
