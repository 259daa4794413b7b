package parameters

import (
	"fmt"
	"math"
	"slices"

	"kiln/runtime/weights"
	"kiln/spec"
)

const (
	weightSteps = 127

	// leastScale keeps products of scales clear of subnormal numbers, which kernels flush to zero.
	leastScale = 0x1p-60
)

// Mark makes those layers int8 that tensors hold quantised, and the others not.
func Mark(net *spec.Network, tensors weights.Tensors) {
	sharers := map[*spec.Layer]string{} // by what they read
	for _, layer := range net.AllLayers() {
		_, scaled := tensors[layer.ParameterName(spec.WeightScale)]
		_, shared := tensors[layer.ParameterName(spec.ShortcutScale)]
		layer.Int8 = scaled && layer.Quantisable()
		layer.SharesInput, layer.RoundedBy = layer.Int8 && shared && layer.MayShareInput(), nil
		if layer.SharesInput {
			sharers[layer.From[0]] = layer.Name
		}
		for i, from := range layer.From {
			if layer.Kind == spec.Add && sharers[from] != "" {
				if layer.RoundedBy == nil {
					layer.RoundedBy = map[int]string{}
				}
				layer.RoundedBy[i] = sharers[from]
			}
		}
	}
}

// Shortcuts returns those of some layers that should share their input: the last to read each value before a sum does.
func Shortcuts(net *spec.Network, quantised []*spec.Layer) (sharers []*spec.Layer) {
	readers := map[*spec.Layer]*spec.Layer{}
	for _, layer := range net.Layers {
		if layer.MayShareInput() && slices.Contains(quantised, layer) {
			readers[layer.From[0]] = layer
		}
		for _, from := range layer.From {
			if layer.Kind == spec.Add && readers[from] != nil && !slices.Contains(sharers, readers[from]) {
				sharers = append(sharers, readers[from])
			}
		}
	}
	return sharers
}

// ShareInput has residual sums read a quantised layer's input as the layer rounds it.
func ShareInput(tensors weights.Tensors, layer *spec.Layer) {
	scale := tensors[layer.ParameterName(spec.InputScale)]
	tensors[layer.ParameterName(spec.ShortcutScale)] = weights.Tensor{Shape: []int{1}, Data: slices.Clone(scale.Data)}
}

// Quantise replaces a layer's weights by whole numbers, with a scale for each
// filter. It changes the map, but none of the tensors that were in it.
// The input has one scale or, if the layer scales each position, one for each channel.
func Quantise(tensors weights.Tensors, layer *spec.Layer, inputScales ...float32) {
	weight := tensors[layer.ParameterName(spec.Weight)]
	inputScales = slices.Clone(inputScales)
	for c := range inputScales {
		inputScales[c] = max(inputScales[c], leastScale)
	}
	if layer.ScalesEachPosition() { // what divides a channel multiplies its weights
		weight.Data = slices.Clone(weight.Data)
		for i := range weight.Data {
			weight.Data[i] *= inputScales[i%len(inputScales)]
		}
	}
	steps, scales := make([]float32, 0, len(weight.Data)), make([]float32, 0, weight.Shape[0])
	for filter := range slices.Chunk(weight.Data, len(weight.Data)/weight.Shape[0]) {
		scale := max(slices.Max(filter)/weightSteps, -slices.Min(filter)/weightSteps, leastScale)
		for _, value := range filter {
			steps = append(steps, float32(int8(math.RoundToEven(float64(value/scale)))))
		}
		scales = append(scales, scale)
	}
	tensors[layer.ParameterName(spec.Weight)] = weights.Tensor{Shape: weight.Shape, Data: steps, Int8: true}
	SetScales(tensors, layer, scales, inputScales...)
}

// SetScales gives a layer the tensors that mark it as quantised.
func SetScales(tensors weights.Tensors, layer *spec.Layer, weightScales []float32, inputScales ...float32) {
	if layer.ScalesEachPosition() && len(inputScales) == 1 {
		inputScales = slices.Repeat(inputScales, layer.Inputs[0][0])
	}
	tensors[layer.ParameterName(spec.WeightScale)] = weights.Tensor{Shape: []int{len(weightScales)}, Data: weightScales}
	tensors[layer.ParameterName(spec.InputScale)] = weights.Tensor{Shape: []int{len(inputScales)}, Data: inputScales}
}

// dequantise gives quantised layers the float32 weights that their steps stand
// for. It leaves a layer whose tensors do not agree for Check to explain.
func dequantise(tensors weights.Tensors) (changed bool) {
	for _, name := range tensors.QuantisedLayers() {
		layer := spec.Layer{Name: name}
		weight, scales := tensors[layer.ParameterName(spec.Weight)], tensors[layer.ParameterName(spec.WeightScale)].Data
		if len(weight.Shape) == 0 || weight.Shape[0] != len(scales) {
			continue
		}
		divisors := tensors[layer.ParameterName(spec.InputScale)].Data
		for i := range weight.Data {
			if weight.Data[i] *= scales[i/(len(weight.Data)/len(scales))]; len(divisors) > 1 {
				weight.Data[i] /= divisors[i%len(divisors)]
			}
		}
		weight.Int8, changed = false, true
		tensors[layer.ParameterName(spec.Weight)] = weight
		delete(tensors, layer.ParameterName(spec.WeightScale))
		delete(tensors, layer.ParameterName(spec.InputScale))
		delete(tensors, layer.ParameterName(spec.ShortcutScale))
	}
	return changed
}

// checkQuantised refuses values of an int8 layer that its kernels cannot compute with.
func checkQuantised(role spec.Role, tensor weights.Tensor) error {
	for _, value := range tensor.Data {
		switch {
		case role == spec.Weight && (value != float32(int8(value)) || value < -weightSteps):
			return fmt.Errorf("a quantised weight is a whole number from %d to %d, not %g", -weightSteps, weightSteps, value)
		case (role == spec.WeightScale || role == spec.InputScale || role == spec.ShortcutScale) && value < leastScale:
			return fmt.Errorf("a scale must be at least %.1e, not %g", leastScale, value)
		}
	}
	return nil
}
