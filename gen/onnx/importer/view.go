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

// largestSelection bounds the matrix of a layer that only picks values.
const largestSelection = 1 << 21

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
	if len(v.places.Data) != v.layer.Shape.Size() || b.inOrder(v) {
		return len(v.places.Data) == v.layer.Shape.Size()
	}
	seen := make([]bool, len(v.places.Data))
	for _, place := range v.places.Data {
		if place == zero || seen[int(place)] {
			return false
		}
		seen[int(place)] = true
	}
	return true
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

// arrange returns a layer of the given shape that holds a view's values in order.
func (b *builder) arrange(v view, shape spec.Shape) *layer {
	if v.layer.Kind == refused {
		return b.then(v.layer, spec.Layer{Kind: refused, Shape: shape})
	}
	if l := b.wire(v, shape); l != nil {
		return l
	}
	if !b.isPermutation(v) {
		if compacted, ok := b.compactChannels(v); ok {
			if l := b.wire(compacted, shape); l != nil {
				return l
			}
		}
	}
	if l := b.wire(v.with(b.reshape(v.layer, spec.Shape{v.layer.Shape.Size()})), shape); l != nil {
		return l
	}
	if v.mover == "" {
		tensor.Fail("it works along an axis that kiln's layers cannot reach")
	}
	tensor.Fail("it reads the result of %s, which rearranges values as no layer of kiln does", v.mover)
	return nil
}

// wire is arrange for the views that one kind of layer gives; nil for others.
func (b *builder) wire(v view, shape spec.Shape) *layer {
	if b.inOrder(v) {
		return b.reshape(v.layer, shape)
	}
	for _, attempt := range []func(view, spec.Shape) *layer{b.padded, b.interleaved, b.selected} {
		if l := attempt(v, shape); l != nil {
			return b.reshape(l, shape)
		}
	}
	return nil
}

func (b *builder) reshape(l *layer, shape spec.Shape) *layer {
	for !slices.Equal(l.Shape, shape) && (l.Kind == spec.Reshape || l.Kind == spec.Flatten && !l.ChannelsLast) {
		l = l.from[0]
	}
	switch {
	case slices.Equal(l.Shape, shape):
		return l
	case len(shape) == 1:
		return b.then(l, spec.Layer{Kind: spec.Flatten, Shape: shape})
	}
	l = b.then(l, spec.Layer{Kind: spec.Reshape, Shape: shape})
	l.isCopy = true
	return l
}

// padded recognises a layer's image inside a border of zeros.
func (b *builder) padded(v view, shape spec.Shape) *layer {
	channels, height, width := v.layer.Shape.CHW()
	_, rows, columns := shape.CHW()
	corner := slices.Index(v.places.Data, 0)
	top, left := corner/columns, corner%columns
	if corner < 0 || shape[0] != channels || top+height > rows || left+width > columns || !v.follows(func(i int) int {
		y, x := i/columns%rows-top, i%columns-left
		if y < 0 || y >= height || x < 0 || x >= width {
			return zero
		}
		return (i/columns/rows*height+y)*width + x
	}) {
		return nil
	}
	window, from := spec.Window{point, point}, spec.Shape{channels, height, width}
	window[0].Before, window[0].After = top, rows-height-top
	window[1].Before, window[1].After = left, columns-width-left
	if len(shape) == 2 {
		from = spec.Shape{channels, width}
	}
	return b.then(b.reshape(v.layer, from), spec.Layer{Kind: spec.Pad, Shape: shape, Window: window})
}

// interleavedRows returns the number of rows if the view reads its layer, as a
// matrix, column by column; otherwise 0.
func interleavedRows(v view) int {
	size := len(v.places.Data)
	if size != v.layer.Shape.Size() || size < 2 {
		return 0
	}
	columns := int(v.places.Data[1])
	if columns < 2 || size%columns != 0 {
		return 0
	}
	if rows := size / columns; v.follows(func(i int) int { return i%rows*columns + i/rows }) {
		return rows
	}
	return 0
}

// interleaved recognises a transposition, which flattening with the channels last does.
func (b *builder) interleaved(v view, _ spec.Shape) *layer {
	rows, size, l := interleavedRows(v), len(v.places.Data), v.layer
	if rows == 0 {
		return nil
	}
	if l.Shape[0] != rows {
		l = b.reshape(l, spec.Shape{rows, size / rows})
	}
	return b.then(l, spec.Layer{Kind: spec.Flatten, Shape: spec.Shape{size}, ChannelsLast: true})
}

// picked returns the channel, or zero, that each plane of a view is; nil if it is not made of planes.
func picked(v view) []int {
	plane := v.layer.Shape[1:].Size()
	if len(v.places.Data)%plane != 0 {
		return nil
	}
	picks := make([]int, len(v.places.Data)/plane)
	for i := range picks {
		if picks[i] = zero; v.places.Data[i*plane] != zero {
			picks[i] = int(v.places.Data[i*plane]) / plane
		}
	}
	if !v.follows(func(i int) int { return max(zero, picks[i/plane]*plane+i%plane) }) {
		return nil
	}
	return picks
}

// selected recognises a choice of channels, which a frozen matrix of ones and zeros makes.
func (b *builder) selected(v view, _ spec.Shape) *layer {
	picks, channels := picked(v), v.layer.Shape[0]
	if picks == nil || len(picks)*channels > largestSelection {
		return nil
	}
	l := b.mix(v.layer, tensor.Generate([]int{len(picks), channels}, func(i int) float64 {
		return truth(picks[i/channels] == i%channels)
	}))
	l.Name, l.Frozen, l.isCopy = "select", true, true
	return l
}
