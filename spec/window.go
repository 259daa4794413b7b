package spec

import (
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"
)

var (
	extents        = oneOrList(integer(1, maxWindow))
	stride         = func(d *draft) *[]int { return &d.stride }
	kernelOption   = field("kernel", "the size of the window: one number, or one per axis", extents, func(d *draft) *[]int { return &d.kernel }).require()
	strideOption   = fieldOr("stride", "the step between windows", extents, stride, []int{1})
	dilationOption = fieldOr("dilation", "the step between a window's cells", extents, func(d *draft) *[]int { return &d.dilation }, []int{1})
	paddingOption  = fieldOr("padding", "cells added on each side: a number, same, or for each axis a number or [before, after]",
		paddingSyntax(), func(d *draft) *padding { return &d.padding }, padding{sides: [][2]int{{}}})
	poolStrideOption = fieldFrom("stride", "the step between windows; the kernel if left out", extents, stride,
		func(d *draft) []int { return d.kernel })
)

type padding struct {
	same  bool
	sides [][2]int // before and after: for all axes, or for each
}

func paddingSyntax() syntax[padding] {
	cells := oneOrList(integer(0, maxWindow))
	axes := oneOrList(syntax[[2]int]{
		schema: cells.schema,
		read: func(v value) ([2]int, bool) {
			both, ok := cells.read(v)
			if !ok || v.isList() && len(both) != 2 {
				return [2]int{}, ok && v.errorf("padding on one axis is a number or [before, after], not a list of %d", len(both))
			}
			return [2]int{both[0], both[len(both)-1]}, true
		},
		write: func(both [2]int) *yaml.Node { return cells.write(both[:]) },
	})
	return syntax[padding]{
		schema: anyOf(schema{"const": "same"}, axes.schema),
		read: func(v value) (padding, bool) {
			if !v.isScalar("!!str") {
				sides, ok := axes.read(v)
				return padding{sides: sides}, ok
			}
			return padding{same: true}, v.node.Value == "same" || v.mismatch("same, a number (0 for none) or one per axis")
		},
		write: func(p padding) *yaml.Node {
			if p.same {
				return plainNode("same")
			}
			return axes.write(p.sides)
		},
	}
}

// Span returns the distance that the window covers, from its first cell to its last.
func (a Axis) Span() int { return (a.Kernel-1)*a.Dilation + 1 }

// Outputs returns how many windows fit along an input of the given size, by PyTorch's
// rule. With ceil a last, partial one counts, unless it starts beyond the input.
func (a Axis) Outputs(size int, ceil bool) int {
	room := size + a.Before + a.After - a.Span()
	if ceil {
		room += a.Stride - 1
	}
	if room < 0 {
		return 0
	}
	last := room / a.Stride
	if ceil && last*a.Stride >= size+a.Before {
		return last
	}
	return last + 1
}

// Same returns the axis padded so that it gives ceil(size / stride) outputs, any odd cell after.
func (a Axis) Same(size int) Axis {
	total := max(0, (size-1)/a.Stride*a.Stride+a.Span()-size)
	a.Before, a.After = total/2, total-total/2
	return a
}

// alwaysSeesInput reports whether every window holds a cell that is not padding.
func (a Axis) alwaysSeesInput(size, outputs int) bool {
	if a.Before >= a.Span() || (outputs-1)*a.Stride-a.Before >= size {
		return false
	}
	// A window's cells can step right over an input that is narrower than the dilation.
	for i := 0; a.Dilation > size && i < outputs && i*a.Stride < a.Before; i++ {
		if start := i*a.Stride - a.Before; (start%a.Dilation+a.Dilation)%a.Dilation >= size {
			return false
		}
	}
	return true
}

// listsEachAxis checks that those of the options that are lists have an entry for each axis after the channels.
func (d *draft) listsEachAxis(keys ...string) bool {
	rank := len(d.Inputs[0]) - 1
	for _, key := range keys {
		if v := d.at(key); v.isList() && len(v.node.Content) != rank {
			return v.errorf("%s lists %s, but the input %v is %d-D; give one number, or one per axis",
				key, plural(len(v.node.Content), "value"), d.Inputs[0], rank)
		}
	}
	return true
}

// axis returns what the options say of one axis of the window, which meets an input of the given size.
func (d *draft) axis(i, size int) Axis {
	axis := Axis{Kernel: forAxis(d.kernel, i), Stride: forAxis(d.stride, i), Dilation: forAxis(d.dilation, i)}
	if d.padding.same {
		return axis.Same(size)
	}
	axis.Before, axis.After = forAxis(d.padding.sides, i)[0], forAxis(d.padding.sides, i)[1]
	return axis
}

// slide fills in the layer's Window and returns the shape that it gives.
func (d *draft) slide(channels int) Shape {
	if !d.listsEachAxis("kernel", "stride", "dilation", "padding") {
		return nil
	}
	sizes := d.Inputs[0][1:]
	d.Window[0] = Axis{Kernel: 1, Stride: 1, Dilation: 1}
	shape, padded := Shape{channels}, Shape{d.Inputs[0][0]}
	for i, size := range sizes {
		axis := d.axis(i, size)
		d.Window[i+2-len(sizes)] = axis
		shape, padded = append(shape, axis.Outputs(size, d.Ceil)), append(padded, size+axis.Before+axis.After)
	}
	if slices.Contains(shape, 0) {
		return d.fail("kernel", "%s; use a smaller kernel, more padding or a larger input", d.misfit(padded[1:]))
	}
	if padded.volume() > maxValues || max(d.Window[0].Before, d.Window[0].After, d.Window[1].Before, d.Window[1].After) > maxWindow {
		return d.fail("padding", "the padded input would be %v; the limits are %d values, and %d cells on a side", padded, maxValues, maxWindow)
	}
	return shape
}

func (d *draft) misfit(padded []int) string {
	var kernel, span []int
	for _, axis := range d.Window[2-len(padded):] {
		kernel, span = append(kernel, axis.Kernel), append(span, axis.Span())
	}
	window, input := "kernel "+dimensions(kernel), dimensions(d.Inputs[0][1:])+" input"
	if !slices.Equal(kernel, span) {
		window += " (" + dimensions(span) + " when dilated)"
	}
	if !slices.Equal(padded, d.Inputs[0][1:]) {
		input += " (" + dimensions(padded) + " when padded)"
	}
	return window + " does not fit the " + input
}

func dimensions(sizes []int) string {
	if len(sizes) == 1 {
		return fmt.Sprint(sizes[0])
	}
	return fmt.Sprintf("%dx%d", sizes[0], sizes[1])
}

func forAxis[V any](values []V, axis int) V { return values[min(axis, len(values)-1)] }

// unslide is the reverse of slide: it sets the options that give the layer's Window.
func (d *draft) unslide(rank int) {
	same := len(d.Inputs) > 0 && len(d.Inputs[0]) == rank+1 && d.Kind != Pad && d.Kind != ConvTranspose
	even := true
	for i, axis := range d.Window[2-rank:] {
		axis.Kernel, axis.Stride, axis.Dilation = max(axis.Kernel, 1), max(axis.Stride, 1), max(axis.Dilation, 1)
		d.kernel, d.stride, d.dilation = append(d.kernel, axis.Kernel), append(d.stride, axis.Stride), append(d.dilation, axis.Dilation)
		d.padding.sides = append(d.padding.sides, [2]int{axis.Before, axis.After})
		same, even = same && axis == axis.Same(d.Inputs[0][i+1]), even && axis.Before == axis.After
	}
	d.outputPadding = slices.Compact(slices.Clone(d.OutputPadding[2-rank:]))
	d.kernel, d.stride, d.dilation = slices.Compact(d.kernel), slices.Compact(d.stride), slices.Compact(d.dilation)
	if d.padding.same = same && !even; even {
		d.padding.sides = slices.Compact(d.padding.sides)
	}
}
