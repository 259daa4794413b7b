package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// largestSelection bounds the matrix of a layer that only picks values.
const largestSelection = 1 << 21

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
	for _, attempt := range []func(view, spec.Shape) *layer{b.selected, b.interleaved, b.enlarged, b.cutOut} {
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

// selected recognises a choice of channels.
func (b *builder) selected(v view, _ spec.Shape) *layer { return b.pick(v.layer, picked(v)) }

// pick chooses channels by a frozen matrix of ones and zeros; nil if that is too large.
func (b *builder) pick(from *layer, picks []int) *layer {
	channels := from.Shape[0]
	if slices.Equal(picks, tensor.Range(0, channels)) {
		return from
	}
	if copies := len(picks) / channels; copies > 1 && slices.Equal(picks, slices.Repeat(tensor.Range(0, channels), copies)) {
		return b.then(from, spec.Layer{Kind: spec.Concat, Shape: append(spec.Shape{len(picks)}, from.Shape[1:]...)}, slices.Repeat([]*layer{from}, copies-1)...)
	}
	if picks == nil || len(picks)*channels > largestSelection {
		return nil
	}
	l := b.mix(from, selection(picks, channels))
	l.Name, l.Frozen, l.isCopy = "select", true, true
	return l
}

func selection(picks []int, among int) tensor.Tensor {
	return tensor.Generate([]int{len(picks), among}, func(i int) float64 { return truth(picks[i/among] == i%among) })
}
