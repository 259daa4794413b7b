// Package oracle interprets a spec in float64, with plain loops. It shares no code with the
// compiler, so that tests and the gradient check can hold generated kernels against it.
package oracle

import (
	"maps"
	"math/rand/v2"
	"slices"

	"kiln/spec"
)

// Options choose how a pass runs. The zero value predicts.
type Options struct {
	// Training makes batchnorm use the batch's statistics, and dropout its mask.
	Training bool
	// Masks holds each dropout's factors by layer name. One that has none drops nothing.
	Masks map[string][]float64
	// Noise disturbs every layer's results and deltas by this share of their size, to show how
	// much rounding matters. Its negative gives the opposite disturbance.
	Noise float64
	// OutputsOnly keeps no other values longer than layers need them.
	OutputsOnly bool
}

// Pass is one batch's way through a network. Values are samples x C, H, W.
type Pass struct {
	Samples int
	Lengths []int                     // of each sample, if the network is ragged
	Sums    map[*spec.Layer][]float64 // before the activation
	Values  map[*spec.Layer][]float64 // after it; an input's are normalised

	net     *spec.Network
	weights Tensors
	options Options
	noise   *rand.Rand

	lastReader map[*spec.Layer]*spec.Layer // see Forget
}

// Predict returns the record of the outputs for each record of the inputs.
func Predict(net *spec.Network, weights Tensors, input []float32) []float64 {
	var output []float64
	for sample := range slices.Chunk(input, net.InputSize()) {
		output = append(output, Forward(net, weights, Float64s(sample), Options{}).Output()...)
	}
	return output
}

// Forward runs a batch, given as a record of the inputs for each sample. It changes no weights or statistics.
func Forward(net *spec.Network, weights Tensors, input []float64, options Options) *Pass {
	p := &Pass{
		Samples: len(input) / net.InputSize(), Lengths: lengthsOf(net, input),
		Sums: map[*spec.Layer][]float64{}, Values: map[*spec.Layer][]float64{},
		net: net, weights: weights, options: options, noise: rand.New(rand.NewPCG(1, 1)),
	}
	for i, values := range SeparateInputs(net, input) {
		p.Values[net.Inputs[i].Layer] = p.trim(net.Inputs[i].Layer, normalise(net.Inputs[i], values))
	}
	for _, l := range net.Layers {
		if p.run(l); options.OutputsOnly {
			p.Forget(l)
		}
	}
	return p
}

// WithInput returns the pass that other values of one input give, for the whole batch.
func (p *Pass) WithInput(in *spec.Input, values []float64) *Pass {
	next := p.clone()
	next.Values[in.Layer] = p.trim(in.Layer, normalise(in, values))
	next.update(in.Layer)
	return next
}

// WithTensor returns the pass that other values of one of a layer's tensors give.
// Only the layers that depend on it run again.
func (p *Pass) WithTensor(l *spec.Layer, role spec.Role, values []float64) *Pass {
	next := p.clone()
	next.weights = maps.Clone(p.weights)
	next.weights[l.ParameterName(role)] = values
	next.run(l)
	next.update(l)
	return next
}

func (p *Pass) clone() *Pass {
	next := *p
	next.Sums, next.Values = maps.Clone(p.Sums), maps.Clone(p.Values)
	return &next
}

// update runs every layer that depends on one whose values have changed.
func (p *Pass) update(source *spec.Layer) {
	changed := map[*spec.Layer]bool{source: true}
	for _, l := range p.net.Layers {
		if slices.ContainsFunc(l.From, func(from *spec.Layer) bool { return changed[from] }) {
			p.run(l)
			changed[l] = true
		}
	}
}

func (p *Pass) run(l *spec.Layer) {
	sums := make([]float64, p.Samples*l.Shape.Size())
	p.rule(l).forward(p.call(l), sums)
	p.disturb(sums, l.Shape, nil)
	p.Sums[l], p.Values[l] = sums, p.trim(l, activate(l.Activation, l.Shape, sums))
}

// Output returns a record of all the outputs for each sample.
func (p *Pass) Output() []float64 { return p.records(p.net.Outputs) }

// OutputOf returns one output's values for the whole batch, in the callers' order.
func (p *Pass) OutputOf(o *spec.Output) []float64 { return p.records([]*spec.Output{o}) }

// Logits returns what the loss reads: records of the trained outputs, without an activation that the loss absorbs.
func (p *Pass) Logits() []float64 {
	if p.net.LossAbsorbsActivation() {
		return p.Sums[p.net.Output()]
	}
	return p.records(p.net.TrainedOutputs())
}
