package randomspec

import (
	"bytes"
	"testing"

	"kiln/gen/parameters"
	"kiln/spec"
)

func TestSeedsCoverTheLanguage(t *testing.T) {
	seen := map[string]bool{spec.Step: true} // it cannot be trained through
	for seed := range uint64(120) {
		net := Network(seed)
		if !bytes.Equal(spec.Format(net), spec.Format(Network(seed))) {
			t.Fatalf("seed %d gives two networks", seed)
		}
		if err := parameters.Check(net, Weights(net, seed)); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		for _, l := range net.Layers {
			if l.ParameterCount() > 1e6 {
				t.Errorf("seed %d: %s is too large for a quick test", seed, l.Name)
			}
			seen[string(l.Kind)], seen[l.Activation.Name] = true, true
		}
	}
	for _, kind := range spec.Kinds() {
		if !seen[string(kind)] {
			t.Errorf("no network has a %s layer", kind)
		}
	}
	for _, activation := range spec.Activations() {
		if !seen[activation.Name] {
			t.Errorf("no network has the activation %s", activation.Name)
		}
	}
}
