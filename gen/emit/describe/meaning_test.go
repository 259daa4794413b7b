package describe

import (
	"math"
	"testing"

	"kiln/gen/check/oracle"
	"kiln/runtime/model"
	"kiln/runtime/weights"
)

// Imports of scikit-learn's classifiers have these forms, and no metadata.
func TestSpecsThatGiveProbabilitiesAreReadAsSuch(t *testing.T) {
	const start = "input: {shape: [1]}\nclasses: [no, yes]\nlayers:\n  - dense: {units: 2, bias: false, activation: sigmoid}\n"
	for name, rest := range map[string]string{
		"opposite sigmoids": "loss: binary_cross_entropy",
		"sigmoids, joined":  "  - flatten\nloss: cross_entropy",
		"one against the other": `  - dense: {name: select, units: 1, frozen: true}
  - dense: {name: select_2, from: dense1, units: 1, bias: false, frozen: true}
  - concat: {from: [select, select_2]}
  - abs
  - dense: {name: mean, units: 1, bias: false, activation: {clip: {min: 1.0e-30}}, frozen: true}
  - reciprocal
  - concat: {from: [reciprocal1, reciprocal1]}
  - mul: {from: [concat1, concat2]}
loss: cross_entropy`,
	} {
		net := parse(t, start+rest)
		wide := oracle.Tensors{"dense1.weight": {-3, 3}, "select.weight": {0, -1}, "select.bias": {1}, "select_2.weight": {0, 1}, "mean.weight": {1, 1}}
		file := &weights.File{Tensors: wide.Narrow(net)}
		m, err := model.Wrap(interpreter{net, file.Tensors, nil}, Network(net, file.Tensors), file)
		if err != nil {
			t.Fatal(err)
		}
		p, err := m.PredictOne([]float32{1})
		if want := 1 / (1 + math.Exp(-3)); err != nil || p.Label != "yes" || math.Abs(float64(p.Probability)-want) > 1e-6 || m.Describe().Task != model.Classify {
			t.Errorf("%s: got %s %g for the task %s, %v; want yes %g", name, p.Label, p.Probability, m.Describe().Task, err, want)
		}
	}
}
