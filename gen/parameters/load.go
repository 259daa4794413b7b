package parameters

import (
	"fmt"

	"kiln/runtime/weights"
	"kiln/spec"
)

// Shapes returns the shape of every tensor that the network needs.
func Shapes(net *spec.Network) map[string][]int {
	shapes := map[string][]int{}
	for _, p := range net.Parameters() {
		shapes[p.Name] = p.Shape
	}
	return shapes
}

// Load reads a weights file and checks it against the network.
func Load(net *spec.Network, path string) (*weights.File, error) {
	file, err := weights.Read(path)
	if err != nil {
		return nil, err
	}
	if err := Check(net, file.Tensors); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Check reports whether tensors are exactly the network's, with usable values.
func Check(net *spec.Network, tensors weights.Tensors) error {
	if err := tensors.Match(Shapes(net)); err != nil {
		return err
	}
	for _, layer := range net.Layers {
		for _, p := range layer.Parameters() {
			if !tensors[p.Name].Finite() {
				return fmt.Errorf("%q holds a NaN or an infinity", p.Name)
			}
			if p.Role == spec.Weight && layer.Connections != nil {
				if err := checkConnections(layer, tensors[p.Name]); err != nil {
					return fmt.Errorf("%q: %w", p.Name, err)
				}
			}
		}
	}
	return nil
}

// checkConnections refuses values that the kernels would silently ignore.
func checkConnections(layer *spec.Layer, tensor weights.Tensor) error {
	channels, cells := tensor.Shape[1], spec.Shape(tensor.Shape[2:]).Size()
	for i, value := range tensor.Data {
		if filter, channel := i/cells/channels, i/cells%channels; value != 0 && !connected(layer, filter, channel) {
			return fmt.Errorf("filter %d has weights for channel %d, which its connections leave out", filter, channel)
		}
	}
	return nil
}
