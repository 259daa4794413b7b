package randomspec

import (
	"math/rand/v2"

	"kiln/gen/parameters"
	"kiln/runtime/weights"
	"kiln/spec"
)

// Weights returns weights that keep values near a size of 1. None is 0 or 1, as fresh biases
// and scales are: those would hide a shift or a scale that is skipped.
func Weights(net *spec.Network, seed uint64) weights.Tensors {
	drawn := *net
	drawn.Train = &spec.Train{Init: spec.Init{Name: "lecun"}}
	tensors, random := parameters.Fresh(&drawn, seed), rand.New(rand.NewPCG(seed, 1))
	for _, p := range net.Parameters() {
		if len(p.Shape) == 1 {
			for i := range tensors[p.Name].Data {
				tensors[p.Name].Data[i] += 0.8 * (random.Float32() - 0.5)
			}
		}
	}
	for _, l := range net.Layers {
		// With half of each relu's inputs cut off, every batchnorm magnifies rounding by a fifth.
		for i := 0; l.Kind == spec.BatchNorm && i < l.Shape[0]; i++ {
			tensors[l.ParameterName(spec.Bias)].Data[i]++
		}
	}
	return tensors
}

// Values returns normally distributed values, for inputs and targets.
func Values(count int, seed uint64) []float32 {
	values, random := make([]float32, count), rand.New(rand.NewPCG(seed, 2))
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}
