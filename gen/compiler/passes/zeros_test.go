package passes_test

import (
	"testing"

	"kiln/gen/compiler/plan"
)

func TestExpectedZeros(t *testing.T) {
	const first = "conv: {name: a, filters: 8, kernel: 1}, "
	for layers, want := range map[string]float64{
		first + "relu":                          0.5,
		first + "relu6":                         0.5,
		first + "batchnorm: {activation: relu}": 0.5,
		first + "add: {from: [a, input], activation: relu}":                                        0.2,
		first + "relu: {name: r}, conv: {name: c, filters: 24, kernel: 1}, concat: {from: [r, c]}": 0.125,
		first + "relu, maxpool: {kernel: 2}":                                                       0.35,
		first + "relu, avgpool: {kernel: 2}":                                                       0,
		first + "hardsigmoid":                                                                      0,
		first + "hardswish":                                                                        0,
		first + "leaky_relu":                                                                       0,
		first + "tanh":                                                                             0,
	} {
		p := planLayers(t, plan.Predict, layers, "conv: {name: reader, filters: 8, kernel: 1}")
		if got := forward(p, "reader")[0].Inputs[0].Root().Zeros; got != want {
			t.Errorf("%s: %v of the values are expected to be zero, want %v", layers, got, want)
		}
	}
}
