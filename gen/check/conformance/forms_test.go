package conformance

import (
	"slices"
	"strings"
	"testing"

	"kiln/asm/target"
	"kiln/gen/compiler"
	"kiln/gen/compiler/plan"
	"kiln/spec"
)

func wantAlgorithm(t *testing.T, net *spec.Network, set target.Set, mode compiler.Mode, name string) {
	t.Helper()
	program, err := compiler.Plan(net, set, compiler.Options{Mode: mode})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(program.Ops, func(op *plan.Op) bool { return strings.Contains(op.Traits().Algorithm, name) }) {
		t.Errorf("%s on %s has no layer with %q:\n%v", net.Name, set.Name, name, program)
	}
}

// The compiler has forms of its own for these, which random graphs seldom reach.
func TestSpecialForms(t *testing.T) {
	var subjects []subject
	for _, c := range [][3]string{
		{"blocks of a transposed convolution", "[5, 7, 19]", "conv_transpose: {filters: 1, kernel: 2, stride: 2, activation: sigmoid}"},
		{"blocks of several filters", "[18, 3, 4]", "conv_transpose: {filters: 3, kernel: [3, 1], stride: [3, 1]}, conv: {filters: 2, kernel: 3, padding: 1}"},
		{"blocks of a signal", "[3, 9]", "conv_transpose: {filters: 2, kernel: 4, stride: 4}, tanh"},
		{"overlapping maxima", "[3, 9, 11]", "maxpool: {kernel: [5, 4], stride: 1, padding: [2, 1], dilation: [1, 2]}"},
		{"a pool in a depthwise convolution", "[19, 6, 22]", "conv: {filters: 19, groups: 19, kernel: 3, padding: 1, activation: relu6}, maxpool: {kernel: 2}, scale"},
		{"a pool in a strided convolution", "[9, 8, 11]", "conv: {filters: 20, kernel: 1, stride: 2, activation: relu}, maxpool: {kernel: 2}"},
		{"a gate, inlined", "[17, 4, 6]", "global_avgpool: {name: gate}, mul: {name: gated, from: [input, gate]}, maxpool: {from: input, kernel: 2}, upsample: {scale: 2}, add: {from: [gated, upsample1]}"},
		{"rows enlarged in planes", "[3, 5, 6]", "relu, upsample: {scale: 8, mode: linear}"},
		{"sibling heads", "[33, 5, 18]", "relu: {name: body}, conv: {name: a, filters: 1, kernel: 1, activation: sigmoid}, conv: {name: b, from: body, filters: 4, kernel: 1}, " +
			"conv: {name: c, from: body, filters: 2, kernel: 3, padding: 1}, conv: {name: d, from: body, filters: 5, kernel: 3, padding: 1}, concat: {from: [a, b, c, d]}"},
		{"rows enlarged in parts", "[17, 40, 30]", "relu, upsample: {scale: 3, mode: linear}, tanh"},
		{"a long row", "[9000]", "clip: {min: 2.3}, softmax"},
		{"many loops", "[4, 3, 5, 2, 3, 17]", "relu, transpose: {axes: [5, 3, 1, 4, 2, 0]}, tanh, transpose: {axes: [0, 2, 4, 1, 5, 3]}"},
	} {
		subjects = append(subjects, subject{small(t, c[0], c[1], c[2]), checkProperties})
	}
	checkAll(t, subjects)
}
