package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// cut is evenly spaced cells of one axis, between borders of zeros.
type cut struct{ before, first, step, count, after int }

// cutOf recognises a cut in the cells that an axis of a view reads.
func cutOf(cells []int) (cut, bool) {
	c := cut{before: slices.IndexFunc(cells, func(cell int) bool { return cell != zero }), step: 1}
	for c.count = 1; c.before+c.count < len(cells) && cells[c.before+c.count] != zero; {
		c.count++
	}
	if c.first, c.after = cells[c.before], len(cells)-c.before-c.count; c.count > 1 {
		c.step = cells[c.before+1] - c.first
	}
	for i, cell := range cells[c.before:] {
		if i < c.count && cell != c.first+i*c.step || i >= c.count && cell != zero {
			return c, false
		}
	}
	return c, c.step > 0
}

// cutOut recognises any slicing and padding of an image's three axes, each on its own.
func (b *builder) cutOut(v view, shape spec.Shape) *layer {
	channels, rows, columns := shape.CHW()
	if l := b.cutAs(v, channels, rows, columns); l != nil || rows > 1 {
		return l
	}
	return b.cutAs(v, channels, columns, 1)
}

func (b *builder) cutAs(v view, channels, rows, columns int) *layer {
	_, height, width := v.layer.Shape.CHW()
	anchor := slices.IndexFunc(v.places.Data, func(place float64) bool { return place != zero })
	if anchor < 0 || len(v.layer.Shape) == 1 && rows*columns == 1 {
		return nil
	}
	// along lists the layer's cells on one axis, as the line through the anchor reads them.
	along := func(count, stride, size, ownStride int) []int {
		cells := make([]int, count)
		for i := range cells {
			if cells[i] = int(v.places.Data[anchor+(i-anchor/stride%count)*stride]); cells[i] != zero {
				cells[i] = cells[i] / ownStride % size
			}
		}
		return cells
	}
	picks := along(channels, rows*columns, v.layer.Shape[0], height*width)
	ys, xs := along(rows, columns, height, width), along(columns, 1, width, 1)
	vertical, verticalOK := cutOf(ys)
	horizontal, horizontalOK := cutOf(xs)
	if !v.follows(func(i int) int {
		c, y, x := picks[i/columns/rows], ys[i/columns%rows], xs[i%columns]
		if min(c, y, x) == zero {
			return zero
		}
		return (c*height+y)*width + x
	}) {
		return nil
	}
	from := v.layer
	if !verticalOK || !horizontalOK {
		if from = b.pick(from, picks); from == nil || max(rows*height, columns*width) > largestSelection {
			return nil
		}
		return b.resample(from, selection(ys, height), selection(xs, width))
	}
	if rows > 1 || len(from.Shape) == 1 {
		from = b.reshape(from, spec.Shape{from.Shape[0], height, width})
	}
	cuts := [2]cut{vertical, horizontal}
	if l := b.pick(b.crop(from, cuts), picks); l != nil {
		return b.surround(l, cuts)
	}
	return nil
}

func resized(shape spec.Shape, rows, columns int) spec.Shape {
	if len(shape) == 2 {
		return spec.Shape{shape[0], columns}
	}
	return spec.Shape{shape[0], rows, columns}
}

// crop keeps some cells, by a frozen convolution whose kernels hold a single one.
func (b *builder) crop(from *layer, cuts [2]cut) *layer {
	channels, height, width := from.Shape.CHW()
	definition := spec.Layer{Kind: spec.MaxPool, Shape: resized(from.Shape, cuts[0].count, cuts[1].count)}
	if slices.Equal(definition.Shape, from.Shape) {
		return from
	}
	for i, size := range []int{height, width} {
		c := cuts[i]
		definition.Window[i] = spec.Axis{Kernel: max(c.first+1, size-c.count*c.step+1), Stride: c.step, Dilation: 1}
	}
	columns := definition.Window[1].Kernel
	taps := definition.Window[0].Kernel * columns
	if taps == 1 {
		return b.then(from, definition) // a pool of one cell needs no weights
	}
	definition.Kind, definition.Name, definition.Groups, definition.Frozen = spec.Conv, "crop", channels, true
	l := b.then(from, definition)
	l.tensors[spec.Weight] = tensor.Generate([]int{channels, taps}, func(i int) float64 {
		return truth(i%taps == cuts[0].first*columns+cuts[1].first)
	})
	return l
}

func (b *builder) surround(from *layer, cuts [2]cut) *layer {
	window, sizes := spec.Window{point, point}, [2]int{}
	for i, c := range cuts {
		window[i].Before, window[i].After, sizes[i] = c.before, c.after, c.before+c.count+c.after
	}
	if window == (spec.Window{point, point}) {
		return from
	}
	return b.then(from, spec.Layer{Kind: spec.Pad, Shape: resized(from.Shape, sizes[0], sizes[1]), Window: window})
}
