package oracle

import (
	"kiln/runtime/weights"
	"kiln/spec"
)

// Tensors holds a network's parameters, or their gradients, by name and in PyTorch's layout.
type Tensors map[string][]float64

// Widen copies weights to float64.
func Widen(narrow weights.Tensors) Tensors {
	wide := Tensors{}
	for name, tensor := range narrow {
		wide[name] = Float64s(tensor.Data)
	}
	return wide
}

// Narrow copies to float32 those of the network's tensors that t holds.
func (t Tensors) Narrow(net *spec.Network) weights.Tensors {
	narrow := weights.Tensors{}
	for _, p := range net.Parameters() {
		if values, found := t[p.Name]; found {
			narrow[p.Name] = weights.Tensor{Shape: p.Shape, Data: Float32s(values)}
		}
	}
	return narrow
}

// Float64s copies values to float64.
func Float64s(values []float32) []float64 { return convert[float64](values) }

// Float32s copies values to float32.
func Float32s(values []float64) []float32 { return convert[float32](values) }

func convert[To, From float32 | float64 | int](values []From) []To {
	converted := make([]To, len(values))
	for i, x := range values {
		converted[i] = To(x)
	}
	return converted
}
