package oracle_test

import (
	"fmt"
	"math"
	"testing"

	"kiln/gen/check/oracle"
)

// TestEdges holds what PyTorch leaves open, or decides otherwise. Every output has a gradient of 1.
func TestEdges(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		layer            string
		input            []float64 // a, then b
		output, gradient string
	}{
		{"max: {from: [a, b]}", []float64{1, nan, 2, 1, 5, nan}, "[1 NaN NaN]", "[1 1 0 0 0 1]"},
		{"min: {from: [a, b]}", []float64{1, nan, 2, 1, 5, nan}, "[1 NaN NaN]", "[1 1 0 0 0 1]"},
		{"reduce: {by: max, axes: 0}", []float64{1, 2, 2, 0, 0, 0}, "[2]", "[0 1 0 0 0 0]"},
		{"reduce: {by: min, axes: 0}", []float64{1, nan, 0, 0, 0, 0}, "[NaN]", "[0 1 0 0 0 0]"},
		{"argmax", []float64{1, 2, 2, 0, 0, 0}, "[1]", "[0 0 0 0 0 0]"},
		{"gather: {from: [a, b]}", []float64{4, 5, 6, -1, 3, 2}, "[6 NaN 6]", "[0 0 2 0 0 0]"},
		{"one_hot: {classes: 2}", []float64{1, -1, 0.5, 0, 0, 0}, "[0 0 0 1 0 0]", "[0 0 0 0 0 0]"},
		{"where: {from: [a, b, a]}", []float64{0, -2, nan, 4, 5, 6}, "[0 5 6]", "[1 0 0 0 1 1]"},
		{"round", []float64{0.5, 1.5, -2.5, 0, 0, 0}, "[0 2 -2]", "[0 0 0 0 0 0]"},
		{"reshape: {shape: [1, 3]}, pad: {padding: [[5, 0]], mode: reflect}", []float64{1, 2, 3, 0, 0, 0}, "[2 1 2 3 2 1 2 3]", "[2 4 2 0 0 0]"},
		{"reshape: {shape: [1, 3]}, pad: {padding: [[4, 0]], mode: wrap}", []float64{1, 2, 3, 0, 0, 0}, "[3 1 2 3 1 2 3]", "[2 2 3 0 0 0]"},
	} {
		net := parsed(t, "inputs: {a: {shape: [3]}, b: {shape: [3]}}\nlayers: ["+c.layer+"]")
		pass, ones := oracle.Forward(net, nil, c.input, oracle.Options{}), make([]float64, net.OutputSize())
		for i := range ones {
			ones[i] = 1
		}
		if output, gradient := fmt.Sprint(pass.Output()), fmt.Sprint(pass.Backward(ones).Input); output != c.output || gradient != c.gradient {
			t.Errorf("%s: got %s with the gradient %s, want %s and %s", c.layer, output, gradient, c.output, c.gradient)
		}
	}
}
