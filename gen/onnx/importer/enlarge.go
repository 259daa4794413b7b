package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// largestBlock is the most cells that one depth_to_space should spread channels over.
const largestBlock = 64

// enlarged recognises an image whose pixels have become blocks, as in pixel
// shuffling and in repeating the nearest pixel.
func (b *builder) enlarged(v view, shape spec.Shape) *layer {
	_, height, width := v.layer.Shape.CHW()
	channels, rows, columns := shape.CHW()
	tall, wide := rows/height, columns/width
	if len(v.layer.Shape) != len(shape) || rows%height != 0 || columns%width != 0 || tall*wide < 2 || tall*wide > largestBlock {
		return nil
	}
	picks := make([]int, tall*wide*channels)
	for i := range picks {
		cell := i / channels
		picks[i] = int(v.places.Data[(i%channels*rows+cell/wide)*columns+cell%wide]) / (height * width)
	}
	if slices.Contains(v.places.Data, zero) || !v.follows(func(i int) int {
		c, y, x := i/columns/rows, i/columns%rows, i%columns
		return (picks[(y%tall*wide+x%wide)*channels+c]*height+y/tall)*width + x/wide
	}) {
		return nil
	}
	if deep := b.pick(v.layer, picks); deep != nil {
		return b.spread(deep, tall, wide)
	}
	return nil
}

// shuffled makes the layer for a pixel shuffle at once, while the view still
// has the shape that shows it to be one; nil for any other view.
func (b *builder) shuffled(v view) *layer {
	shape := v.places.Shape
	if len(shape) < 3 || len(shape) > 4 || shape[0] != 1 || len(v.places.Data) != v.layer.Shape.Size() || v.layer.Shape[1:].Size() == 1 {
		return nil
	}
	return b.enlarged(v, shape[1:])
}

func (b *builder) spread(deep *layer, tall, wide int) *layer {
	if tall*wide == 1 {
		return deep
	}
	channels, height, width := deep.Shape.CHW()
	definition := spec.Layer{Kind: spec.DepthToSpace, Shape: resized(deep.Shape, height*tall, width*wide), Window: spec.Window{point, point}}
	definition.Shape[0], definition.Window[0].Kernel, definition.Window[1].Kernel = channels/(tall*wide), tall, wide
	return b.then(deep, definition)
}

func depthToSpace(n *node) value {
	shape, block := shapeOf(n.input(0)), n.int("blocksize", 0)
	if len(shape) != 4 || block < 1 {
		tensor.Fail("blocks of %d do not fit the shape %v", block, shape)
	}
	channels := shape[1] / block / block
	parts, order := []int{block, block, channels}, []int{0, 3, 4, 1, 5, 2}
	if n.text("mode", "DCR") == "CRD" {
		parts, order = []int{channels, block, block}, []int{0, 1, 4, 2, 5, 3}
	}
	blocks := n.regrouped(n.input(0), func(shape []int) []int { return slices.Concat(shape[:1], parts, shape[2:]) })
	return n.regrouped(n.transposed(blocks, order...), func(s []int) []int { return []int{s[0], channels, s[2] * block, s[4] * block} })
}

// convTranspose is a convolution with filters for each cell of a block of the
// stride's size, then depth_to_space, then a crop. No product is by an inserted zero.
func convTranspose(n *node) value {
	v, weight, groups := n.view(0), n.constant(1), n.int("group", 1)
	shape := v.places.Shape
	rank := len(shape) - 2
	if rank < 1 || rank > 2 {
		tensor.Fail(tooManyAxes)
	}
	if len(weight.Shape) != len(shape) || shape[0] != 1 || groups < 1 || shape[1]%groups != 0 || weight.Shape[0] != shape[1] || len(weight.Data) == 0 {
		tensor.Fail("the weights %v in %d groups do not fit the input %v", weight.Shape, groups, shape)
	}
	n.keepSamplesApart(n.input(0), tensor.Range(2, len(shape))...)
	given, window, kept := spec.Window{point, point}, spec.Window{point, point}, make([][]int, rank)
	plane := make(spec.Shape, rank)
	for i, size := range shape[2:] {
		axis, length := n.transposedAxis(i, weight.Shape[2:], size)
		taps := (axis.Span()-1)/axis.Stride + 1
		first, last := min(axis.Before/axis.Stride, taps-1), max((axis.Before+length-1)/axis.Stride, size-1)
		given[i+2-rank] = axis
		window[i+2-rank] = spec.Axis{Kernel: taps, Stride: 1, Dilation: 1, Before: taps - 1 - first, After: last - (size - 1)}
		skipped := axis.Before - first*axis.Stride
		plane[i], kept[i] = last-first+1, tensor.Range(skipped, skipped+tensor.Size([]int{length}))
	}
	channels, cells := weight.Shape[1]*groups, tensor.Size([]int{given[0].Stride, given[1].Stride})
	// A group's filters must be together; a single group can be in depth_to_space's order.
	filter := func(cell, channel int) int { return channel*cells + cell }
	if groups == 1 {
		filter = func(cell, channel int) int { return cell*channels + channel }
	}
	l := n.then(n.arrange(v, shape[1:]), spec.Layer{
		Kind: spec.Conv, Name: n.layerName(1), Shape: append(spec.Shape{cells * channels}, plane...), Window: window, Groups: groups,
	})
	l.tensors[spec.Weight] = phased(weight, groups, given, window, filter)
	picks, biases := make([]int, cells*channels), make([]int, cells*channels)
	for i := range picks {
		picks[i] = filter(i/channels, i%channels)
		biases[picks[i]] = i % channels
	}
	if n.has(2) {
		l.tensors[spec.Bias] = n.constant(2).Reshape(channels).Take(0, biases, 0)
	}
	if l = n.pick(l, picks); l == nil {
		tensor.Fail("it has groups, and too many channels for kiln to reorder")
	}
	l = n.spread(l, given[0].Stride, given[1].Stride)
	result := n.resultOf(n.whole(l, append([]int{1}, l.Shape...)), n.input(0))
	for i, places := range kept {
		result = n.taken(result, i+2, places)
	}
	return result
}

// transposedAxis reads one axis of a ConvTranspose, and the length of its result.
func (n *node) transposedAxis(i int, kernel []int, size int) (axis spec.Axis, length int) {
	axis = n.windowAxis(i, kernel, size)
	full := (size-1)*axis.Stride + axis.Span()
	if extra := n.ints("output_padding"); len(extra) == len(kernel) {
		full += extra[i]
	}
	mode, lengths := n.text("auto_pad", ""), n.ints("output_shape")
	switch {
	case len(lengths) >= len(kernel):
		length = lengths[len(lengths)-len(kernel)+i]
	case mode == "SAME_UPPER" || mode == "SAME_LOWER":
		length = size * axis.Stride
	default:
		return axis, full - axis.Before - axis.After
	}
	if length > full {
		tensor.Fail("its output is longer than its kernel reaches")
	}
	if axis.Before = (full - length + 1) / 2; mode == "SAME_UPPER" {
		axis.Before = (full - length) / 2
	}
	return axis, length
}

// phased gives each tap of a transposed convolution to the filter of the cell that it lands on.
func phased(weight tensor.Tensor, groups int, given, window spec.Window, filter func(cell, channel int) int) tensor.Tensor {
	inputs, outputs := weight.Shape[0]/groups, weight.Shape[1]
	rows, columns := window[0].Kernel, window[1].Kernel
	result := tensor.Scalar(0).Expand([]int{given[0].Stride, given[1].Stride, outputs, groups, inputs, rows, columns})
	taps := given[0].Kernel * given[1].Kernel
	for i, w := range weight.Data {
		input, output := i/taps/outputs, i/taps%outputs
		y, x := i%taps/given[1].Kernel*given[0].Dilation, i%given[1].Kernel*given[1].Dilation
		f := filter(y%given[0].Stride*given[1].Stride+x%given[1].Stride, input/inputs*outputs+output)
		result.Data[((f*inputs+input%inputs)*rows+rows-1-y/given[0].Stride)*columns+columns-1-x/given[1].Stride] = w
	}
	return result
}
