package spec

import "testing"

func TestLeadingZerosAreNotOctal(t *testing.T) {
	n := mustParse(t, `
input: {shape: [010]}
classes: [007, 010]
blocks:
  wide: {params: {units: 010}, layers: [dense: {units: $units + 011}]}
layers: [wide, dense: {units: 09}, linear: {shift: -010}, dense: {units: 02}]`)
	got := [...]any{n.Layers[0].Inputs[0][0], n.Layers[0].Shape[0], n.Layers[1].Shape[0], n.Layers[2].Activation.Beta, n.Classes[1]}
	if want := [...]any{10, 21, 9, -10.0, "010"}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
