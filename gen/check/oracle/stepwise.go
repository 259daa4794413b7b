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

// Forget drops the values that no output or later layer needs, once a layer has run.
func (p *Pass) Forget(done *spec.Layer) {
	if p.lastReader == nil {
		p.lastReader = map[*spec.Layer]*spec.Layer{}
		for _, l := range p.net.Layers {
			for _, from := range l.From {
				p.lastReader[from] = l
			}
		}
		for _, o := range p.net.Outputs {
			delete(p.lastReader, o.Layer)
		}
	}
	delete(p.Sums, done)
	for _, from := range done.From {
		if p.lastReader[from] == done {
			delete(p.Values, from)
		}
	}
}
