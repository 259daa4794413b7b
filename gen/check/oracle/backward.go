package oracle

import (
	"slices"

	"kiln/spec"
)

// Gradients holds the derivatives of a loss.
type Gradients struct {
	Parameters Tensors                   // of every trainable tensor
	Input      []float64                 // in the callers' order
	Outputs    map[*spec.Layer][]float64 // by a layer's Values
	Deltas     map[*spec.Layer][]float64 // by a layer's Sums
}

// Backward carries the loss's derivatives by the Logits back through the network.
func (p *Pass) Backward(gradient []float64) *Gradients {
	g := &Gradients{Parameters: Tensors{}, Outputs: map[*spec.Layer][]float64{}, Deltas: map[*spec.Layer][]float64{}}
	for l, values := range p.Values {
		g.Outputs[l] = make([]float64, len(values))
	}
	copy(g.Outputs[p.net.Output()], gradient)
	for _, l := range slices.Backward(p.net.Layers) {
		activation := l.Activation
		if l == p.net.Output() && p.net.LossAbsorbsActivation() {
			activation = spec.Activation{}
		}
		g.Deltas[l] = deactivate(activation, l.Shape, p.Sums[l], p.Values[l], g.Outputs[l])
		p.disturb(g.Deltas[l], l.Shape, g.Outputs[l])

		c := p.call(l)
		into := derivatives{weight: make([]float64, len(c.weight)), bias: make([]float64, len(c.bias))}
		for _, source := range l.From {
			into.inputs = append(into.inputs, g.Outputs[source])
		}
		rules[l.Kind].backward(c, g.Deltas[l], into)
		for _, parameter := range l.Parameters() {
			if parameter.Trainable {
				g.Parameters[parameter.Name] = map[spec.Role][]float64{spec.Weight: into.weight, spec.Bias: into.bias}[parameter.Role]
			}
		}
	}
	g.Input = inputGradient(p.net.Input(), g.Outputs[p.net.Input().Layer])
	return g
}
