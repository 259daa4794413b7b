package gradcheck

import (
	"math"
	"slices"
	"sync"

	"kiln/gen/check/oracle"
	"kiln/runtime/child/trial"
	"kiln/spec"
)

// reference is the oracle's view of one batch. Its own backward pass only says where to
// look and how much rounding matters; verdicts rest on differences.
type reference struct {
	net       *spec.Network
	effort    float64
	values    oracle.Tensors // the weights, and the inputs
	factors   []float64      // each output's weight in the sum whose gradient is taken
	pass      *oracle.Pass
	gradients oracle.Tensors

	// rounding returns how far errors like float32's move each gradient.
	rounding func() map[string]movement
}

// movement is how far a tensor moved: at its worst value, and in size as a whole.
type movement struct{ distance, gain float64 }

// noise is the error that one layer adds in float32, Winograd's included, relative to its values.
const noise = 2e-6

func newReference(net *spec.Network, tensors oracle.Tensors, point trial.Point, masks map[string][]float64, effort float64) *reference {
	batch := point.Batch()
	input := oracle.Float64s(batch.Input)
	r := &reference{net: net, effort: effort, values: tensors, factors: oracle.Float64s(batch.Gradient)}
	r.values[trial.Input] = input
	trial.SeparateInputs(point, r.values)
	run := func(noise float64) (*oracle.Pass, oracle.Tensors) {
		pass := oracle.Forward(net, r.values, input, oracle.Options{Training: true, Masks: masks, Noise: noise})
		gradients := pass.Backward(r.factors)
		gradients.Parameters[trial.Input] = gradients.Input
		trial.SeparateInputs(point, gradients.Parameters)
		return pass, gradients.Parameters
	}
	r.pass, r.gradients = run(0)
	r.rounding = sync.OnceValue(func() map[string]movement {
		// A value that is within the noise of a kink crosses it in one direction or the other.
		var disturbed [2]oracle.Tensors
		inParallel(2, func(i int) { _, disturbed[i] = run(noise * float64(1-2*i)) })
		moved := map[string]movement{}
		for name, exact := range r.gradients {
			_, up := farthest(disturbed[0][name], exact)
			_, down := farthest(disturbed[1][name], exact)
			moved[name] = movement{max(up, down), max(gainError(disturbed[0][name], exact), gainError(disturbed[1][name], exact))}
		}
		return moved
	})
	return r
}

// farthest returns where two tensors differ most, and by how much. A NaN is farthest of all.
func farthest[T float32 | float64](a []T, b []float64) (index int, distance float64) {
	for i := range b {
		d := math.Abs(float64(a[i]) - b[i])
		if math.IsNaN(d) {
			return i, d
		}
		if d > distance {
			index, distance = i, d
		}
	}
	return index, distance
}

// largest returns where a tensor is farthest from zero, and how far.
func largest(values []float64) (index int, size float64) {
	return farthest(make([]float32, len(values)), values)
}

// rerun returns the outputs that other values of a row's tensor give.
func (r *reference) rerun(row *Row, values []float64) []float64 {
	if row.Layer.Kind == spec.Source {
		return r.pass.WithInput(r.net.InputOf(row.Layer), values).Logits()
	}
	return r.pass.WithTensor(row.Layer, row.Role, values).Logits()
}

// cost estimates the oracle's work for one sample, in floating-point operations.
func cost(layers []*spec.Layer) float64 {
	const perLayer, perValue = 2000, 60
	work := 0.0
	for _, l := range layers {
		work += float64(perLayer + l.Operations() + perValue*l.Shape.Size())
	}
	return work
}

// probesFor returns how many of a row's values are worth the differences.
func (r *reference) probesFor(row *Row) int {
	const fewest, most, patience = 4, 500, 2e9
	first := max(0, slices.Index(r.net.Layers, row.Layer))
	each := 2 * float64(r.pass.Samples) * cost(r.net.Layers[first:])
	if each > patience {
		return 1
	}
	return min(row.Size, max(fewest, min(most, int(r.effort/float64(len(r.gradients))/each))))
}

// fullEffort is about how many operations a check spends on differences.
const fullEffort = 8e9
