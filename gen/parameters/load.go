package parameters

import (
	"fmt"

	"kiln/runtime/weights"
	"kiln/spec"
)

// Shapes returns the shape of every tensor that the network needs.
func Shapes(net *spec.Network) map[string][]int {
	shapes := map[string][]int{}
	for _, p := range net.AllParameters() {
		shapes[p.Name] = p.Shape
	}
	return shapes
}

// Only returns those of the tensors that a network reads at its first size.
func Only(net *spec.Network, tensors weights.Tensors) weights.Tensors {
	own := weights.Tensors{}
	for _, p := range net.Parameters() {
		own[p.Name] = tensors[p.Name]
	}
	return own
}

// Load reads a weights file and checks it against the network, in which it
// marks the layers that the file holds quantised.
func Load(net *spec.Network, path string) (*weights.File, error) {
	file, err := weights.Read(path)
	if err != nil {
		return nil, err
	}
	return fit(net, file, path)
}

// Map is Load for a command that changes no value. It copies no float32 tensor.
func Map(net *spec.Network, path string) (*weights.File, error) {
	file, err := weights.Map(path)
	if err != nil {
		return nil, err
	}
	file.Tensors.Expand()
	return fit(net, file, path)
}

// LoadFloat is Load for work that needs float32 weights. See ReadFloat.
func LoadFloat(net *spec.Network, path string, note func(string)) (*weights.File, error) {
	file, err := ReadFloat(path, note)
	if err != nil {
		return nil, err
	}
	return fit(net, file, path)
}

// ReadFloat reads a weights file. If that is quantised, it turns it back into float32 and notes so.
func ReadFloat(path string, note func(string)) (*weights.File, error) {
	file, err := weights.Read(path)
	if err == nil && dequantise(file.Tensors) {
		note(path + " is quantised; using its rounded weights as float32")
	}
	return file, err
}

func fit(net *spec.Network, file *weights.File, path string) (*weights.File, error) {
	Mark(net, file.Tensors)
	err := Check(net, file.Tensors)
	if err == nil {
		err = checkRecord(net, file.Metadata)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Check reports whether tensors are exactly the network's, with usable values.
func Check(net *spec.Network, tensors weights.Tensors) error {
	if err := tensors.Match(Shapes(net)); err != nil {
		return err
	}
	for _, layer := range net.AllLayers() {
		for _, p := range layer.Parameters() {
			if !tensors[p.Name].Finite() {
				return fmt.Errorf("%q holds a NaN or an infinity", p.Name)
			}
			if layer.Int8 {
				if err := checkQuantised(p.Role, tensors[p.Name]); err != nil {
					return fmt.Errorf("%q: %w", p.Name, err)
				}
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
