package weights

import "strings"

// QuantisedLayers names the layers whose weights are in steps of a scale, in order.
func (t Tensors) QuantisedLayers() []string {
	var layers []string
	for _, name := range t.Names() {
		if layer, found := strings.CutSuffix(name, ".weight_scale"); found {
			layers = append(layers, layer)
		}
	}
	return layers
}
