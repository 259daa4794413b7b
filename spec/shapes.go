package spec

import "slices"

// fail reports a fault at one of the layer's options, or at the layer if that was left out.
func (d *draft) fail(key, format string, args ...any) Shape {
	d.at(key).errorf(format, args...)
	return nil
}

func flatShape(d *draft) Shape {
	if len(d.Inputs[0]) != 1 {
		return d.fail("", "%s needs a flat input, but gets %v; put flatten or a global pool before it", d.Kind, d.Inputs[0])
	}
	return d.Inputs[0]
}

func denseShape(d *draft) Shape {
	if flatShape(d) == nil {
		return nil
	}
	return Shape{d.width}
}

func (d *draft) isSpatial() bool {
	return len(d.Inputs[0]) > 1 ||
		d.errorf("%s needs an input of shape [C, H, W] or [C, L], but gets the flat %v; move it before the flatten, or use reshape", d.Kind, d.Inputs[0])
}

func convShape(d *draft) Shape {
	if !d.isSpatial() {
		return nil
	}
	if channelsFit, shape := d.checkGroups() && d.checkConnections(), d.slide(d.width); channelsFit {
		return shape
	}
	return nil
}

func (d *draft) checkGroups() bool {
	if channels := d.Inputs[0][0]; channels%d.Groups != 0 || d.width%d.Groups != 0 {
		return d.at("groups").errorf("groups is %d, but must divide both the %s and the %s",
			d.Groups, plural(channels, "input channel"), plural(d.width, "filter"))
	}
	return true
}

func (d *draft) checkConnections() bool {
	if d.Connections == nil {
		return true
	}
	table := d.at("connections")
	if d.Groups != 1 {
		return table.errorf("connections and groups both say which channels a filter reads; keep one")
	}
	if len(d.Connections) != d.width {
		return table.errorf("connections has %s for %s; give one list of channels per filter", plural(len(d.Connections), "row"), plural(d.width, "filter"))
	}
	rows, ok := table.items()
	for filter, row := range rows {
		if !d.parser.spend(row.node, len(d.Connections[filter])) {
			return false
		}
		channels := slices.Sorted(slices.Values(d.Connections[filter]))
		if last := channels[len(channels)-1]; last >= d.Inputs[0][0] {
			ok = row.errorf("filter %d reads channel %d, but the input's channels are 0 to %d", filter, last, d.Inputs[0][0]-1)
		} else if len(slices.Compact(channels)) != len(d.Connections[filter]) {
			ok = row.errorf("filter %d lists a channel twice; remove one", filter)
		}
	}
	return ok
}

func poolShape(d *draft) Shape {
	if !d.isSpatial() {
		return nil
	}
	shape := d.slide(d.Inputs[0][0])
	for i := 1; i < len(shape); i++ {
		if axis := d.Window[i+2-len(shape)]; !axis.alwaysSeesInput(d.Inputs[0][i], shape[i]) {
			return d.fail("padding", "with kernel %d and padding %d and %d, a window of this %s would hold only padding; use less padding",
				axis.Kernel, axis.Before, axis.After, d.Kind)
		}
	}
	return shape
}

func padShape(d *draft) Shape {
	if !d.isSpatial() {
		return nil
	}
	if d.padding.same {
		return d.fail("padding", "pad has no kernel, so same means nothing; give the number of cells")
	}
	d.kernel, d.stride, d.dilation = []int{1}, []int{1}, []int{1}
	return d.slide(d.Inputs[0][0])
}

func depthToSpaceShape(d *draft) Shape {
	if !d.isSpatial() {
		return nil
	}
	shape := slices.Clone(d.Inputs[0])
	if d.at("block").isList() && len(d.kernel) != len(shape)-1 {
		return d.fail("block", "block lists %s, but the input is %v; give one number, or one per axis", plural(len(d.kernel), "value"), shape)
	}
	d.Window[0] = Axis{Kernel: 1, Stride: 1, Dilation: 1}
	for i := range shape[1:] {
		d.Window[i+3-len(shape)] = Axis{Kernel: forAxis(d.kernel, i), Stride: 1, Dilation: 1}
		shape[i+1] *= forAxis(d.kernel, i)
	}
	cells := d.Window.cells()
	if cells > maxBlock || shape[0]%cells != 0 {
		return d.fail("block", "a block has %s; that must divide the %s, and be at most %d", plural(cells, "cell"), plural(shape[0], "channel"), maxBlock)
	}
	shape[0] /= cells
	return shape
}

func globalPoolShape(d *draft) Shape {
	if !d.isSpatial() {
		return nil
	}
	return Shape{d.Inputs[0][0]}
}

func sameShapes(d *draft) Shape {
	for i, shape := range d.Inputs {
		if !slices.Equal(shape, d.Inputs[0]) {
			return d.fail("from", "%s needs inputs of one shape, but %s; a conv or dense layer on one branch can make them match", d.Kind, d.contrast(i))
		}
	}
	return d.Inputs[0]
}

func mulShape(d *draft) Shape {
	first, second := d.Inputs[0], d.Inputs[1]
	switch {
	case slices.Equal(second, first), slices.Equal(second, first[:1]):
		return first
	case slices.Equal(first, second[:1]):
		return d.fail("from", "mul takes the one value per channel second, but %s; swap them", d.contrast(1))
	}
	return d.fail("from", "mul needs a second input of the first's shape, or of shape %v, but %s", first[:1], d.contrast(1))
}

func concatShape(d *draft) Shape {
	joined := slices.Clone(d.Inputs[0])
	joined[0] = 0
	for i, shape := range d.Inputs {
		if !slices.Equal(shape[1:], joined[1:]) {
			return d.fail("from", "concat needs inputs that differ only in channels, but %s; padding: same keeps a branch's size", d.contrast(i))
		}
		joined[0] += shape[0]
	}
	return joined
}

func reshapeShape(d *draft) Shape {
	if d.target.Size() != d.Inputs[0].Size() {
		return d.fail("shape", "shape %v holds %d values, but the input %v has %d", d.target, d.target.Size(), d.Inputs[0], d.Inputs[0].Size())
	}
	return d.target
}

// contrast describes the first input and another.
func (d *draft) contrast(other int) string {
	describe := func(i int) string { return quote(sourceName(d.From[i])) + " is " + d.Inputs[i].String() }
	return describe(0) + " and " + describe(other)
}

func sourceName(l *Layer) string {
	if l == nil {
		return inputName
	}
	return l.Name
}
