package importer

import (
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

func convTranspose(n *node) value {
	weight, groups := n.constant(1), n.int("group", 1)
	rank := len(weight.Shape) - 2
	if rank < 1 || rank > 2 {
		tensor.Fail(tooManyAxes)
	}
	v := n.view(0)
	shape := v.shape()
	if len(shape) != rank+2 || groups < 1 || shape[1]%groups != 0 || weight.Shape[0] != shape[1] || len(weight.Data) == 0 {
		tensor.Fail("the weights %v in %d groups do not fit the input %v", weight.Shape, groups, shape)
	}
	n.keepSamplesApart(n.input(0), tensor.Range(1, len(shape))...)
	images, filters := shape[0], weight.Shape[1]*groups
	definition := spec.Layer{Kind: spec.ConvTranspose, Shape: spec.Shape{images * filters}, Window: spec.Window{point, point}, Groups: images * groups}
	for i, size := range shape[2:] {
		axis, extra := n.transposedAxis(i, weight.Shape[2:], size)
		definition.Window[i+2-rank], definition.OutputPadding[i+2-rank] = axis, extra
		definition.Shape = append(definition.Shape, (size-1)*axis.Stride+axis.Span()+extra-axis.Before-axis.After)
	}
	l := n.then(n.arrange(v, append(spec.Shape{images * shape[1]}, shape[2:]...)), definition)
	n.setFilters(l, weight, images)
	return n.resultOf(whole(l, append([]int{images, filters}, l.Shape[1:]...)), n.input(0))
}

// transposedAxis reads one axis of a ConvTranspose, and the cells that are added after it.
func (n *node) transposedAxis(i int, kernel []int, size int) (axis spec.Axis, extra int) {
	axis = n.windowAxis(i, kernel, size)
	if given := n.ints("output_padding"); len(given) == len(kernel) {
		extra = given[i]
	}
	full := (size-1)*axis.Stride + axis.Span() + extra
	mode, lengths := n.text("auto_pad", ""), n.ints("output_shape")
	isSame := mode == "SAME_UPPER" || mode == "SAME_LOWER"
	if len(lengths) >= len(kernel) || isSame {
		cut := full - size*axis.Stride
		if len(lengths) >= len(kernel) {
			cut = full - lengths[len(lengths)-len(kernel)+i]
		}
		if cut < 0 && isSame {
			tensor.Fail(tooLong)
		}
		extra, cut = extra+max(0, -cut), max(0, cut)
		if axis.Before = (cut + 1) / 2; mode == "SAME_UPPER" {
			axis.Before = cut / 2
		}
		axis.After = cut - axis.Before
	}
	if extra < 0 || extra >= max(axis.Stride, axis.Dilation) {
		tensor.Fail(tooLong)
	}
	return axis, extra
}

const tooLong = "its output is longer than its kernel reaches"
