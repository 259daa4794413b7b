package oracle

import "kiln/spec"

func sum(c call, add term) {
	for input, values := range c.inputs {
		for i := range values {
			add(i, input, i, 1)
		}
	}
}

func difference(c call, add term) {
	for i := range c.inputs[0] {
		add(i, 0, i, 1)
		add(i, 1, i, -1)
	}
}

func dropout(c call, add term) {
	mask := c.pass.options.Masks[c.Name]
	if mask == nil || !c.pass.options.Training {
		sum(c, add)
		return
	}
	for i, factor := range mask {
		add(i, 0, i, factor)
	}
}

func concat(c call, add term) {
	to := 0
	for sample := range c.pass.Samples {
		for input, shape := range c.Inputs {
			size := shape.Size()
			for i := range size {
				add(to, input, sample*size+i, 1)
				to++
			}
		}
	}
}

func flatten(c call, add term) {
	for i := range c.inputs[0] {
		add(reorder(c.Inputs[0], c.ChannelsLast, i), 0, i, 1)
	}
}

func pad(c call, add term) {
	eachWindow(c, func(to, plane int, cells []int) {
		if cells[0] >= 0 {
			add(to, 0, plane+cells[0], 1)
		}
	})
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

// reorder returns where value i of a batch in C, H, W order lies in the given layout.
func reorder(s spec.Shape, channelsLast bool, i int) int {
	if !channelsLast {
		return i
	}
	within := i % s.Size()
	return i - within + within%pixels(s)*s[0] + within/pixels(s)
}

func normalise(in *spec.Input, given []float64) []float64 {
	x, channel := make([]float64, len(given)), channelOf(in.Shape)
	for i := range x {
		if x[i] = given[reorder(in.Shape, in.ChannelsLast, i)]; in.Mean != nil {
			x[i] = (x[i] - in.Mean[channel(i)]) / in.Std[channel(i)]
		}
	}
	return x
}

func inputGradient(in *spec.Input, dx []float64) []float64 {
	gradient, channel := make([]float64, len(dx)), channelOf(in.Shape)
	for i, d := range dx {
		if in.Std != nil {
			d /= in.Std[channel(i)]
		}
		gradient[reorder(in.Shape, in.ChannelsLast, i)] = d
	}
	return gradient
}
