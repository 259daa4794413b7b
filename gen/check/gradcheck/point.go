package gradcheck

import (
	"math"
	"slices"

	"kiln/gen/check/randomspec"
	"kiln/runtime/child/trial"
	"kiln/spec"
)

// samplesFor returns the size of the batch: several samples, and fewer as they get dearer.
func samplesFor(net *spec.Network) int {
	samples := 2
	switch work := cost(net.Layers); {
	case work < 5e6:
		samples = 5
	case work < 2e8:
		samples = 3
	}
	return min(samples, net.Train.Batch)
}

// pointOf returns a batch of valid whole numbers, and of floats that the network's own normalisation brings to about unit size.
func pointOf(net *spec.Network, seed uint64) trial.Point {
	samples := samplesFor(net)
	point := trial.Point{Seed: seed, Samples: samples, Outputs: samples * spec.SizeOf(net.TrainedOutputs())}
	for _, in := range net.Inputs {
		port := trial.Port{Name: gradientName(in), Size: in.Shape.Size(), Std: 1, Whole: in.Type.Whole()}
		if port.Whole {
			least, most := randomspec.WholeRange(net, in)
			width := float64(most-least) + 0.98 // all that rounds into the range, with a margin
			port.Mean, port.Std = float64(least+most)/2, width/math.Sqrt(12)
		} else if in.Std != nil {
			narrowest := slices.Index(in.Std, slices.Min(in.Std))
			port.Mean, port.Std = in.Mean[narrowest], in.Std[narrowest]
		}
		point.Inputs = append(point.Inputs, port)
	}
	return point
}

// gradientName keeps an input's gradient apart from those of parameters.
func gradientName(in *spec.Input) string {
	if in.Name == trial.Input {
		return in.Name
	}
	return trial.Input + " " + in.Name
}
