package suggest

import (
	"bytes"
	"errors"
	"slices"

	"kiln/spec"
)

// The files that an import writes.
const (
	importedSpec    = "model.yaml"
	importedWeights = "model.safetensors"
)

// fineTuning keeps what feeds an imported network's last layer of weights,
// frozen, and puts a new head on it.
func fineTuning(base *spec.Network, p *problem) (design, error) {
	var old *spec.Layer
	for _, l := range base.Layers {
		if l.Kind == spec.Dense || l.Kind == spec.Conv {
			old = l
		}
	}
	body := ancestors(base, old)
	if !slices.ContainsFunc(body, func(l *spec.Layer) bool { return l.Kind == spec.Dense || l.Kind == spec.Conv }) {
		return design{}, errors.New("the imported network has no layer of weights before its last, so there is nothing to keep")
	}
	for _, l := range body {
		l.Frozen = len(l.Parameters()) > 0
	}
	unused := func(name string) string {
		for slices.ContainsFunc(base.Layers, func(l *spec.Layer) bool { return l.Name == name }) {
			name = "new_" + name
		}
		return name
	}
	var head layers
	if len(old.Inputs[0]) > 1 {
		head.add("", "global_avgpool: {name: %s}", unused("head_pool"))
	}
	head.add("brings the features to one scale, whatever the body gives", "batchnorm: {name: %s, eps: 0.001}", unused("head_norm"))
	head.add("", "dense: {name: %s, units: %d}", unused("head"), p.outputs())

	flat := spec.Format(&spec.Network{Inputs: base.Inputs, Layers: body})
	input, list, _ := bytes.Cut(flat, []byte("\nlayers:\n"))
	return design{
		about: "The imported layers are frozen, and only a new head learns. To tune them too, train again from the result with `frozen` removed and a tenth of the lr.",
		network: string(input) + "\n" + classesSection(p) + "\nlayers:\n" + string(list) +
			"  # The new head.\n" + align(head),
		rate: 0.003, decay: 0.05, batch: 32, leastEpochs: 4, mostEpochs: 15, leastSteps: 500,
	}, nil
}

// readAs has pictures and bytes reach the kept layers as they reached the imported network.
func (p *problem) readAs(d spec.Data) {
	keep := func(said bool, code string) {
		if said {
			p.data = append(p.data, line{code, "as the imported network takes it"})
		}
	}
	keep(d.Resize != "", "resize: "+d.Resize)
	keep(d.Invert, "invert: true")
	keep(d.BGR, "channel_order: bgr")
	if d.ByteRange != nil {
		keep(true, "byte_range: "+numbers(d.ByteRange))
	}
}

// ancestors returns, in order, the layers that the given one depends on.
func ancestors(net *spec.Network, of *spec.Layer) []*spec.Layer {
	needed := map[*spec.Layer]bool{of: true}
	for _, l := range slices.Backward(net.Layers) {
		for _, source := range l.From {
			needed[source] = needed[source] || needed[l]
		}
	}
	return slices.DeleteFunc(slices.Clone(net.Layers), func(l *spec.Layer) bool { return l == of || !needed[l] })
}
