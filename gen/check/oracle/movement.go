package oracle

import (
	"slices"

	"kiln/spec"
)

func same(c call, add term) {
	for i := range c.inputs[0] {
		add(i, 0, i, 1)
	}
}

func dropout(c call, add term) {
	mask := c.pass.options.Masks[c.Name]
	if mask == nil || !c.pass.options.Training {
		same(c, add)
		return
	}
	for i, factor := range mask {
		add(i, 0, i, factor)
	}
}

func flatten(c call, add term) {
	for i := range c.inputs[0] {
		add(reorder(c.Inputs[0], c.ChannelsLast, i), 0, i, 1)
	}
}

func depthToSpace(c call, add term) {
	channels, height, width := c.Shape.CHW()
	rows, columns := c.Window[0].Kernel, c.Window[1].Kernel
	for to := range c.inputs[0] {
		sample, channel, y, x := to/c.Shape.Size(), to/(height*width)%channels, to/width%height, to%width
		channel += (y%rows*columns + x%columns) * channels
		add(to, 0, sample*c.Shape.Size()+(channel*(height/rows)+y/rows)*(width/columns)+x/columns, 1)
	}
}

func concat(c call, add term) {
	start := 0
	for input, shape := range c.Inputs {
		eachLine(shape, c.Axis, len(c.inputs[input]), func(line int, indices []int) {
			for position, from := range indices {
				add(onLine(c.Shape, c.Axis, line, start+position), input, from, 1)
			}
		})
		start += shape[c.Axis]
	}
}

func slice(c call, add term) {
	eachLine(c.Shape, c.Axis, c.results(), func(line int, indices []int) {
		for position, to := range indices {
			add(to, 0, onLine(c.Inputs[0], c.Axis, line, c.Range.Start+position*c.Range.Step), 1)
		}
	})
}

func transpose(c call, add term) {
	in := c.Inputs[0]
	for to := range c.results() {
		from, rest := 0, to
		for axis, size := range slices.Backward(c.Shape) {
			from += rest % size * in[c.Axes[axis]+1:].Size()
			rest /= size
		}
		add(to, 0, rest*in.Size()+from, 1)
	}
}

func pad(c call, add term) {
	_, height, width := c.Inputs[0].CHW()
	_, rows, columns := c.Shape.CHW()
	for to := range c.results() {
		y, x := filling(c.Border, to/columns%rows-c.Window[0].Before, height), filling(c.Border, to%columns-c.Window[1].Before, width)
		if y != padding && x != padding {
			add(to, 0, (to/(rows*columns)*height+y)*width+x, 1)
		}
	}
}

// filling returns the cell of an axis that is seen at a position, which may lie outside it.
func filling(border spec.Border, position, size int) int {
	modulo := func(period int) int { return (position%period + period) % period }
	switch {
	case position >= 0 && position < size:
		return position
	case border == spec.Edge:
		return min(max(position, 0), size-1)
	case border == spec.Wrap:
		return modulo(size)
	case border == spec.Reflect:
		period := max(2*(size-1), 1)
		return min(modulo(period), period-modulo(period))
	}
	return padding
}
