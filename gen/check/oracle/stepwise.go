package oracle

import "kiln/spec"

// Begin returns a pass in which no layer has run, for a caller who chooses the weights as it goes.
func Begin(net *spec.Network, weights Tensors, input []float64) *Pass {
	bare := *net
	bare.Layers = nil
	p := Forward(&bare, weights, input, Options{})
	p.net = net
	return p
}

// Run computes one layer, with the weights as they are now.
func (p *Pass) Run(l *spec.Layer) { p.run(l) }
