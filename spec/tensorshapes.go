package spec

import "slices"

func (d *draft) hasAxis(key string, axis int, shape Shape) bool {
	return axis < len(shape) || d.at(key).errorf("there is no axis %d in %v; axes count from 0, without the batch", axis, shape)
}

// Along returns the size of an axis. Those after the last have size 1.
func (s Shape) Along(axis int) int {
	if axis < len(s) {
		return s[axis]
	}
	return 1
}

// With returns the shape with another size on one axis.
func (s Shape) With(axis, size int) Shape {
	changed := slices.Clone(s)
	changed[axis] = size
	return changed
}

// Broadcast returns the shape that both repeat to, or nil. Their first axes are matched, so [C] fits [C, H, W].
func (s Shape) Broadcast(other Shape) Shape {
	shape := make(Shape, max(len(s), len(other)))
	for axis := range shape {
		a, b := s.Along(axis), other.Along(axis)
		if a != b && min(a, b) != 1 {
			return nil
		}
		shape[axis] = max(a, b)
	}
	return shape
}

func broadcastShapes(d *draft) Shape {
	shape := d.Inputs[0]
	for i, other := range d.Inputs {
		if shape = shape.Broadcast(other); shape == nil {
			earlier := slices.IndexFunc(d.Inputs, func(s Shape) bool { return s.Broadcast(other) == nil })
			return d.fail("from", "%s needs inputs of one shape, or with size 1 where they differ, but %s; a conv or dense layer on one branch can make them match",
				d.Kind, d.contrast(earlier, i))
		}
	}
	return shape
}

func broadcastShape(d *draft) Shape {
	if !slices.Equal(d.Inputs[0].Broadcast(d.target), d.target) {
		return d.fail("shape", "%v cannot be repeated to %v; only axes of size 1 can grow", d.Inputs[0], d.target)
	}
	return d.target
}

func concatShape(d *draft) Shape {
	first, total := d.Inputs[0], 0
	if !d.hasAxis("axis", d.Axis, first) {
		return nil
	}
	for i, shape := range d.Inputs {
		if len(shape) == len(first) && slices.Equal(shape.With(d.Axis, first[d.Axis]), first) {
			total += shape[d.Axis]
		} else if d.Axis == 0 {
			return d.fail("from", "concat needs inputs that differ only in channels, but %s; padding: same keeps a branch's size", d.contrast(0, i))
		} else {
			return d.fail("from", "concat needs inputs that differ only on axis %d, but %s", d.Axis, d.contrast(0, i))
		}
	}
	return first.With(d.Axis, total)
}

func reshapeShape(d *draft) Shape {
	if d.target.Size() != d.Inputs[0].Size() {
		return d.fail("shape", "shape %v holds %d values, but the input %v has %d", d.target, d.target.Size(), d.Inputs[0], d.Inputs[0].Size())
	}
	return d.target
}

func transposeShape(d *draft) Shape {
	in := d.Inputs[0]
	shape := make(Shape, len(in))
	for axis := range in {
		if len(d.Axes) != len(in) || !slices.Contains(d.Axes, axis) {
			return d.fail("axes", "axes must list each of 0 to %d once, as the input is %v", len(in)-1, in)
		}
		shape[slices.Index(d.Axes, axis)] = in[axis]
	}
	return shape
}

func sliceShape(d *draft) Shape {
	in := d.Inputs[0]
	if !d.hasAxis("axis", d.Axis, in) {
		return nil
	}
	resolve := func(position int) int {
		if position < 0 {
			position += in[d.Axis]
		}
		return min(max(position, 0), in[d.Axis])
	}
	d.Range.Start, d.Range.Stop = resolve(d.Range.Start), resolve(d.Range.Stop)
	if d.Range.Count() == 0 {
		return d.fail("start", "the slice keeps none of the %s of axis %d", plural(in[d.Axis], "position"), d.Axis)
	}
	return in.With(d.Axis, d.Range.Count())
}

func splitShape(d *draft) Shape {
	in := d.Inputs[0]
	switch {
	case !d.hasAxis("axis", d.Axis, in):
		return nil
	case in[d.Axis]%d.parts != 0:
		return d.fail("parts", "parts is %d, but must divide the %s of axis %d; slice makes uneven parts", d.parts, plural(in[d.Axis], "position"), d.Axis)
	case d.part >= d.parts:
		return d.fail("part", "part is %d, but the parts are 0 to %d", d.part, d.parts-1)
	}
	count := in[d.Axis] / d.parts
	d.Range = Range{d.part * count, (d.part + 1) * count, 1}
	return in.With(d.Axis, count)
}

func gatherShape(d *draft) Shape {
	in := d.Inputs[0]
	switch {
	case !d.hasAxis("axis", d.Axis, in):
		return nil
	case (d.Indices == nil) == (len(d.Inputs) == 1):
		return d.fail("indices", "gather takes its positions either from indices or from a second input, as in from: [table, ids]")
	case d.Indices == nil && in[d.Axis] > MaxWhole:
		return d.fail("axis", "a second input can name at most %d positions, and the axis has %d", MaxWhole, in[d.Axis])
	case d.Indices == nil:
		return slices.Concat(in[:d.Axis], d.Inputs[1], in[d.Axis+1:])
	case slices.Max(d.Indices) >= in[d.Axis]:
		return d.fail("indices", "indices has %d, but the positions of axis %d are 0 to %d", slices.Max(d.Indices), d.Axis, in[d.Axis]-1)
	}
	return in.With(d.Axis, len(d.Indices))
}

func reduceShape(d *draft) Shape {
	if d.Axes = slices.Sorted(slices.Values(d.Axes)); len(slices.Compact(slices.Clone(d.Axes))) < len(d.Axes) {
		return d.fail("axes", "axes lists an axis twice; remove one")
	}
	return d.without("axes", d.Axes...)
}

func argMaxShape(d *draft) Shape {
	if d.Inputs[0].Along(d.Axis) > MaxWhole {
		return d.fail("axis", "argmax can name at most %d positions, and the axis has %d", MaxWhole, d.Inputs[0][d.Axis])
	}
	return d.without("axis", d.Axis)
}

// without returns the input's shape once some axes are reduced. A single number has the shape [1].
func (d *draft) without(key string, axes ...int) (shape Shape) {
	if !d.hasAxis(key, slices.Max(axes), d.Inputs[0]) {
		return nil
	}
	for axis, size := range d.Inputs[0] {
		if !slices.Contains(axes, axis) {
			shape = append(shape, size)
		} else if d.Keep {
			shape = append(shape, 1)
		}
	}
	if shape == nil {
		return Shape{1}
	}
	return shape
}

func matMulShape(d *draft) Shape {
	a, b := d.Inputs[0], d.Inputs[1]
	if rows := len(a) - 2; rows >= 0 && len(b) == len(a) && a[rows+1] == b[rows] {
		if outer := a[:rows].Broadcast(b[:rows]); outer != nil {
			return append(outer, a[rows], b[rows+1])
		}
	}
	return d.fail("from", "matmul needs inputs [..., M, K] and [..., K, N] with as many axes, but %s", d.contrast(0, 1))
}

// contrast describes two of the inputs.
func (d *draft) contrast(one, other int) string {
	describe := func(i int) string { return quote(d.From[i].Name) + " is " + d.Inputs[i].String() }
	return describe(one) + " and " + describe(other)
}
