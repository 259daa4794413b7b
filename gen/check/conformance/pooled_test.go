package conformance

import (
	"slices"
	"testing"

	"kiln/asm/target"
	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/gen/compiler"
	"kiln/gen/compiler/plan"
)

// A convolution takes a pool's maxima itself, and leaves out the rows and columns that the pool would drop.
func TestPoolInsideConvolution(t *testing.T) {
	var subjects []subject
	for _, c := range []struct{ name, family, shape, layers string }{
		{"direct", "PooledConv", "[16, 11, 9]", "relu, conv: {filters: 20, kernel: 1, activation: relu}, maxpool: {kernel: 2}"},
		{"tiles", "PooledWinograd", "[32, 14, 14]", "relu, conv: {filters: 24, kernel: 3, activation: relu}, maxpool: {kernel: 2}"},
		{"signal", "PooledWinograd", "[32, 63]", "relu, conv: {filters: 40, kernel: 5, padding: 2}, maxpool: {kernel: 4}, tanh"},
		{"bands", "PooledWinograd", "[16, 120, 96]", "relu, conv: {filters: 32, kernel: 3, padding: 1}, maxpool: {kernel: 2}"},
	} {
		net := small(t, c.name, c.shape, c.layers)
		net.Train = nil
		program, err := compiler.Plan(net, target.AVX512, compiler.Options{})
		if err != nil || !slices.ContainsFunc(program.Ops, func(op *plan.Op) bool { return op.Family() == c.family }) {
			t.Errorf("%s has no %s: %v", c.name, c.family, err)
		}
		subjects = append(subjects, subject{net, func(t *testing.T, k kernels) {
			tensors, input := randomspec.Weights(net, 0), k.inputs(2, 0)
			expect(t, "output", k.predict(t, tensors, input), oracle.Predict(net, oracle.Widen(tensors), input), 2e-5)
		}})
	}
	checkAll(t, subjects)
}
