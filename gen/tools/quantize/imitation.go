package quantize

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"kiln/gen/parameters"
	"kiln/runtime/child/calibrate"
	"kiln/runtime/weights"
	"kiln/spec"
)

// imitation is one float32 program in which any of the chosen layers can round
// as its int8 kernels would, so that trying a choice needs no compiler.
type imitation struct {
	*child
	exact, rounded weights.Tensors
	rounding       map[*spec.Layer]bool
}

// imitate starts with no layer rounding.
func imitate(net *spec.Network, tensors weights.Tensors, layers []*spec.Layer) (*imitation, error) {
	m := &imitation{exact: maps.Clone(tensors), rounded: maps.Clone(tensors), rounding: map[*spec.Layer]bool{}}
	for _, layer := range layers {
		parameters.SetScales(m.exact, layer, slices.Repeat([]float32{1}, layer.Shape[0]), 0)
		m.rounding[layer] = false
	}
	for _, layer := range parameters.Shortcuts(net, layers) {
		parameters.ShareInput(m.exact, layer)
	}
	parameters.Mark(net, m.exact)
	var err error
	m.child, err = startChild(net, m.exact, true)
	return m, err
}

// calibrate fits each layer's scales to what it reads when given the samples.
func (m *imitation) calibrate(samples []float32) error {
	response, err := m.run(calibrate.Request{Input: samples, Survey: true})
	if err != nil {
		return err
	}
	for layer := range m.rounding {
		survey, found := response.Inputs[layer.Name]
		if !found {
			return fmt.Errorf("the kernels did not show the input of %q", layer.Name)
		}
		if _, steps := layer.InputSteps(); layer.ScalesEachPosition() {
			parameters.Quantise(m.rounded, layer, channelScales(survey.Peaks, m.exact[layer.ParameterName(spec.Weight)].Data)...)
		} else {
			parameters.Quantise(m.rounded, layer, inputScale(&survey.Histogram, steps))
		}
		if layer.SharesInput {
			parameters.ShareInput(m.rounded, layer)
		}
	}
	return nil
}

// round makes these layers round, and no others.
func (m *imitation) round(layers ...*spec.Layer) {
	for layer, was := range m.rounding {
		m.rounding[layer] = slices.Contains(layers, layer)
		switch {
		case m.rounding[layer] && !was:
			copyLayer(m.changed, m.rounded, layer)
		case !m.rounding[layer] && was:
			copyLayer(m.changed, m.exact, layer)
		}
	}
}

func copyLayer(dst, src weights.Tensors, layer *spec.Layer) {
	for _, role := range []spec.Role{spec.Weight, spec.WeightScale, spec.InputScale, spec.ShortcutScale} {
		if tensor, found := src[layer.ParameterName(role)]; found {
			dst[layer.ParameterName(role)] = tensor
		}
	}
}

// damage returns how far each layer, rounding alone, moves the samples' outputs.
func (m *imitation) damage(samples []float32, distance func(got, want []float32) float64) (map[*spec.Layer]float64, error) {
	m.round()
	exact, err := m.run(calibrate.Request{Input: samples})
	if err != nil {
		return nil, err
	}
	damage := map[*spec.Layer]float64{}
	for layer := range m.rounding {
		m.round(layer)
		moved, err := m.run(calibrate.Request{Input: samples})
		if err != nil {
			return nil, err
		}
		damage[layer] = distance(moved.Output, exact.Output)
	}
	return damage, nil
}

// relativeError leaves out values that are not finite, such as the logarithm of no probability.
func relativeError(got, want []float32) float64 {
	errors, size := 0.0, math.SmallestNonzeroFloat32
	for i, w := range want {
		if miss := float64(got[i]) - float64(w); math.Abs(miss) < math.Inf(1) {
			errors, size = errors+miss*miss, size+float64(w)*float64(w)
		}
	}
	return math.Sqrt(errors / size)
}
