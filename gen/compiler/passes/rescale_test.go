package passes_test

import (
	"slices"
	"testing"

	"kiln/gen/compiler/plan"
)

func TestFactorsMoveIntoTheWeights(t *testing.T) {
	for _, c := range []struct {
		name   string
		mode   plan.Mode
		layers string
		moved  bool
	}{
		{"a batchnorm", plan.Predict, "batchnorm: {activation: relu}", true},
		{"a scale", plan.Predict, "scale", true},
		{"a scale after an activation", plan.Predict, "tanh, scale", false},
		{"a result that is also read unscaled", plan.Predict, "batchnorm: {name: b, activation: relu}, mul: {from: [a, b]}", false},
		{"weights that are being trained", plan.Train, "scale", false},
	} {
		p := planLayers(t, c.mode, conv, c.layers)
		if moved := slices.ContainsFunc(slices.Concat(p.Setup, p.Ops), func(op *plan.Op) bool { return does(op, "rescale") }); moved != c.moved {
			t.Errorf("%s: want moved=%v in\n%v", c.name, c.moved, p)
		}
	}
}
