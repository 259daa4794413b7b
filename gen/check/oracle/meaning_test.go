package oracle_test

import (
	"math"
	"testing"

	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/spec"
)

func parsed(t *testing.T, text string) *spec.Network {
	t.Helper()
	net, err := spec.Parse("net.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func TestMeaning(t *testing.T) {
	const flat = "flatten, dense: {name: a, units: 3}, "
	for layers, want := range map[string]spec.Meaning{
		flat + "identity":                       spec.Scores,
		flat + "relu":                           spec.Scores,
		flat + "tanh":                           spec.Scores,
		flat + "softmax, scale":                 spec.Scores,
		flat + "sigmoid, dense: {units: 1}":     spec.Scores,
		flat + "sigmoid, linear: {scale: 1.01}": spec.Scores,
		flat + "sigmoid, sigmoid: {from: a}, add: {from: [sigmoid1, sigmoid2]}": spec.Scores,
		"conv: {filters: 2, kernel: 1}, tanh, global_maxpool":                   spec.Scores,

		flat + "sigmoid": spec.Probabilities,
		flat + "tanh, linear: {scale: 0.5, shift: 0.5}":       spec.Probabilities,
		flat + "softmax, linear: {scale: 0.5}":                spec.Probabilities,
		"conv: {filters: 1, kernel: 1}, hardsigmoid, flatten": spec.Probabilities,
		"conv: {filters: 2, kernel: 1}, softmax":              spec.Probabilities,

		"conv: {filters: 2, kernel: 1}, softmax: {axis: 2}":                             spec.Probabilities,
		"conv: {filters: 2, kernel: 1}, softmax, upsample: {scale: 2, mode: linear}":    spec.Probabilities,
		"conv: {filters: 2, kernel: 1}, softmax: {axis: 1}, reduce: {by: sum, axes: 2}": spec.Scores,
		"conv: {filters: 2, kernel: 1}, log_softmax":                                    spec.Scores,
		flat + "reshape: {shape: [1, 3]}, softmax: {axis: 1}":                           spec.Distribution,
		flat + "exp, reduce: {by: sum, axes: 0}, div: {from: [exp1, reduce1]}":          spec.Distribution,

		flat + "softmax":                                         spec.Distribution,
		flat + "softmax, dropout: {rate: 0.1}":                   spec.Distribution,
		flat + "log_softmax, exp":                                spec.Distribution,
		"conv: {filters: 2, kernel: 1}, softmax, global_avgpool": spec.Distribution,
		flat + "softmax, dense: {from: a, units: 3}, softmax, add: {from: [softmax1, softmax2]}, linear: {scale: 0.5}": spec.Distribution,
		"flatten, dense: {units: 1}, sigmoid, linear: {scale: -1, shift: 1}, concat: {from: [linear1, sigmoid1]}":      spec.Distribution,

		flat + "log_softmax":           spec.LogDistribution,
		flat + "softmax, log, flatten": spec.LogDistribution,
	} {
		net := parsed(t, "input: {shape: [2, 12, 12]}\nlayers: ["+layers+"]")
		tensors := randomspec.Weights(net, 1)
		if got, final := oracle.Meaning(net, nil), oracle.FinalMeaning(net, tensors); got != want || final != want {
			t.Errorf("%s: got %q, and with weights %q; want %q", layers, got, final, want)
		}
	}
}

func TestMeaningIsOfTheMainOutput(t *testing.T) {
	const layers = `inputs: {ids: {shape: [1], tokens: 2}}
layers: [tensor: {shape: [3, 2]}, gather: {name: logits, from: [tensor1, ids], axis: 1}, softmax: {name: chances}, argmax: {name: best}]
`
	for outputs, want := range map[string]spec.Meaning{
		"{best: {type: int64}, chances: {}, logits: {}}": spec.Distribution,
		"[logits, chances, best]":                        spec.Scores,
		"{ids: {type: bool}, best: {type: int64}}":       spec.Scores,
	} {
		if got := oracle.Meaning(parsed(t, layers+"outputs: "+outputs), nil); got != want {
			t.Errorf("%s: got %q, want %q", outputs, got, want)
		}
	}
}

// A division by a sum, spelled with frozen weights.
const normalised = `input: {shape: [2]}
layers:
  - sigmoid
  - dense: {name: mean, units: 1, bias: false, activation: reciprocal, frozen: true}
  - concat: {from: [mean, mean]}
  - mul: {from: [sigmoid1, concat1]}
loss: cross_entropy`

func TestFrozenWeightsBearOnTheMeaning(t *testing.T) {
	net := parsed(t, normalised)
	for weight, want := range map[float64]spec.Meaning{1: spec.Distribution, 2: spec.Probabilities, 0.5: spec.Scores} {
		if got := oracle.Meaning(net, oracle.Tensors{"mean.weight": {weight, weight}}.Narrow(net)); got != want {
			t.Errorf("with weights of %g: got %q, want %q", weight, got, want)
		}
	}
}

func TestALossOnProbabilitiesIsThatOnTheirLogits(t *testing.T) {
	x, targets := []float64{0.3, -1, 2, 0.5}, oracle.Targets{Classes: []int{1, 0}}
	for loss, activation := range map[string]string{"cross_entropy": "softmax", "binary_cross_entropy": "sigmoid"} {
		outcome := func(layers string) []float64 {
			pass := oracle.Forward(parsed(t, "input: {shape: [2]}\nloss: "+loss+"\nlayers: "+layers), nil, x, oracle.Options{})
			loss, gradient := pass.Loss(targets)
			return append(pass.Backward(gradient).Input, loss)
		}
		got, want := outcome("["+activation+", flatten]"), outcome("[flatten]")
		for i := range want {
			if !(math.Abs(got[i]-want[i]) < 1e-12) {
				t.Errorf("%s: got the gradient and loss %v, want %v", loss, got, want)
				break
			}
		}
	}
}
