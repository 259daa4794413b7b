package oracle

import "kiln/spec"

// A record is one sample's values of several ports, each in turn.

// interleave makes records of each port's values for a whole batch.
func interleave(samples int, ports [][]float64) (records []float64) {
	for sample := range samples {
		for _, values := range ports {
			records = append(records, row(values, sample, len(values)/samples)...)
		}
	}
	return records
}

// separate is the reverse of interleave, for ports that have the shapes of some layers.
func separate(records []float64, layers []*spec.Layer) [][]float64 {
	ports := make([][]float64, len(layers))
	for len(records) > 0 {
		for i, l := range layers {
			size := l.Shape.Size()
			ports[i], records = append(ports[i], records[:size]...), records[size:]
		}
	}
	return ports
}

// SeparateInputs returns each input's values for a whole batch, from its records.
func SeparateInputs(net *spec.Network, records []float64) [][]float64 {
	var layers []*spec.Layer
	for _, in := range net.Inputs {
		layers = append(layers, in.Layer)
	}
	return separate(records, layers)
}

func outputLayers(outputs []*spec.Output) (layers []*spec.Layer) {
	for _, o := range outputs {
		layers = append(layers, o.Layer)
	}
	return layers
}

func (p *Pass) records(outputs []*spec.Output) []float64 {
	var ports [][]float64
	for _, o := range outputs {
		ports = append(ports, p.Values[o.Layer])
	}
	return interleave(p.Samples, ports)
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
