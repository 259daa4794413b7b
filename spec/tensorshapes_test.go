package spec

import (
	"fmt"
	"testing"
)

// joined returns a spec whose one layer, on line 3, may read the inputs a, b and c.
func joined(a, b, layer string) string {
	return fmt.Sprintf("inputs: {a: {shape: %s}, b: {shape: %s}, c: {shape: [1]}}\nlayers:\n  - %s\n", a, b, layer)
}

func TestShapesOnAnyAxis(t *testing.T) {
	for _, c := range []struct{ a, b, layer, want string }{
		{"[2, 3, 4]", "[2]", "sub: {from: [b, a]}", "[2, 3, 4]"},
		{"[2, 1]", "[1, 3, 4]", "add: {from: [a, b, c]}", "[2, 3, 4]"},
		{"[2, 1]", "[1, 3]", "compare: {from: [a, b], is: less}", "[2, 3]"},
		{"[2, 1]", "[1, 3]", "where: {from: [b, c, a]}", "[2, 3]"},
		{"[2, 3, 4]", "[2, 1, 4]", "concat: {from: [a, b], axis: 1}", "[2, 4, 4]"},
		{"[2, 3, 4]", "[5, 6]", "gather: {from: [a, b], axis: 1}", "[2, 5, 6, 4]"},
		{"[3, 4]", "[4, 5]", "matmul: {from: [a, b]}", "[3, 5]"},
		{"[1, 2, 3, 4]", "[6, 1, 4, 5]", "matmul: {from: [a, b]}", "[6, 2, 3, 5]"},
	} {
		expectShape(t, joined(c.a, c.b, c.layer), c.want)
	}
	for layer, want := range map[string]string{
		"broadcast: {shape: [4, 3, 6, 2]}":                   "[4, 3, 6, 2]",
		"transpose: {axes: [2, 0, 1]}":                       "[6, 4, 1]",
		"slice: {axis: 2, start: 1, step: 2}":                "[4, 1, 3]",
		"slice: {axis: 2, start: -99, stop: -2}":             "[4, 1, 4]",
		"slice: {start: 3, stop: 99}":                        "[1, 1, 6]",
		"split: {axis: 2, parts: 3, part: 2}":                "[4, 1, 2]",
		"gather: {indices: [3, 3, 0]}":                       "[3, 1, 6]",
		"one_hot: {classes: 5}":                              "[5, 4, 1, 6]",
		"reduce: {by: sum, axes: [2, 0]}":                    "[1]",
		"reduce: {by: min, axes: [0, 1, 2]}":                 "[1]",
		"reduce: {by: mean, axes: 2, keep: true}":            "[4, 1, 1]",
		"argmax: {axis: 2}":                                  "[4, 1]",
		"tensor: {shape: [7, 2]}":                            "[7, 2]",
		"softmax: {axis: 2}":                                 "[4, 1, 6]",
		"groupnorm: {groups: 2}":                             "[4, 1, 6]",
		"pad: {padding: 2, mode: wrap}":                      "[4, 5, 10]",
		"upsample: {scale: [3, 2]}":                          "[4, 3, 12]",
		"resize: {scale: [2.9, 0.6], mode: cubic}":           "[4, 2, 3]",
		"resize: {size: 5, align: corners}":                  "[4, 5, 5]",
		"conv_transpose: {filters: 2, kernel: 2, stride: 2}": "[2, 2, 12]",
		"conv_transpose: {filters: 2, kernel: 3, stride: 2, padding: 1, output_padding: 1}": "[2, 2, 12]",
		"conv_transpose: {filters: 2, kernel: 2, dilation: 3, padding: [0, [2, 0]]}":        "[2, 4, 7]",
	} {
		expectShape(t, chain("[4, 1, 6]", layer), want)
	}
	expectShape(t, chain("[2, 5]", "upsample: {scale: 2}", "conv_transpose: {filters: 1, kernel: 3, stride: 3, output_padding: 2}"), "[1, 32]")
	expectShape(t, chain("[2, 1, 2, 1, 2, 3]", "layernorm", "batchnorm", "global_avgpool"), "[2]")
}

func expectShape(t *testing.T, src, want string) {
	t.Helper()
	n := mustParse(t, src)
	if got := n.Output().Shape.String(); got != want {
		t.Errorf("got %s, want %s, for\n%s", got, want, src)
	}
	checkRoundTrip(t, n)
}

func TestFaultsOnAnyAxis(t *testing.T) {
	for layer, want := range map[string]string{
		"div: {from: [a, b]}":                                        `3:17: div needs inputs of one shape, or with size 1 where they differ, but "a" is [4, 3, 6] and "b" is [3, 6]`,
		"add: {from: [c, a, b]}":                                     `"a" is [4, 3, 6] and "b" is [3, 6]`,
		"compare: {from: [a, a]}":                                    "compare needs is",
		"where: {from: [a, a]}":                                      "takes three inputs, not 2",
		"concat: {from: [a, b], axis: 1}":                            "differ only on axis 1",
		"concat: {from: [a, a], axis: 3}":                            "3:34: there is no axis 3 in [4, 3, 6]",
		"softmax: {axis: 3}":                                         "there is no axis 3",
		"softmax: {axis: -1}":                                        "axis must be a whole number from 0 to 5",
		"flatten: {activation: {softmax: {axis: 1}}}":                "there is no axis 1 in [72]",
		"relu: {activation: {softmax: {axis: 3}}}":                   "there is no axis 3",
		"broadcast: {shape: [4, 6, 6]}":                              "only axes of size 1 can grow",
		"broadcast: {shape: [4, 3]}":                                 "cannot be repeated to [4, 3]",
		"transpose: {axes: [0, 1, 1]}":                               "each of 0 to 2 once",
		"transpose: {axes: [1, 0]}":                                  "each of 0 to 2 once",
		"slice: {start: 4}":                                          "keeps none of the 4 positions",
		"slice: {step: -1}":                                          "step must be a whole number from 1",
		"split: {parts: 3, part: 0}":                                 "must divide the 4 positions of axis 0",
		"split: {parts: 2, part: 2}":                                 "the parts are 0 to 1",
		"gather":                                                     "either from indices or from a second input",
		"gather: {from: [a, b], indices: [0]}":                       "either from indices or from a second input",
		"gather: {from: [a, b, c]}":                                  "one input or two, not 3",
		"gather: {indices: []}":                                      "empty list",
		"gather: {axis: 1, indices: [3]}":                            "the positions of axis 1 are 0 to 2",
		"reduce: {by: sum, axes: [1, 1]}":                            "lists an axis twice",
		"reduce: {by: sum, axes: [0, 3]}":                            "there is no axis 3",
		"reduce: {by: product, axes: 0}":                             `"product"`,
		"argmax: {axis: 4}":                                          "there is no axis 4",
		"matmul: {from: [a, b]}":                                     "with as many axes",
		"matmul: {from: [b, b]}":                                     "[..., M, K] and [..., K, N]",
		"matmul: {from: [c, c]}":                                     "[..., M, K] and [..., K, N]",
		"tensor: {from: a, shape: [1]}":                              "takes no input, not 1",
		"one_hot: {classes: 2, repeat: 4}":                           "would have 7 axes; the limit is 6",
		"one_hot: {classes: 16000000}":                               "values; the limit is",
		"groupnorm: {groups: 3}":                                     "must divide the 4 channels",
		"pad: {padding: 1, mode: mirror}":                            `"mirror"`,
		"upsample: {scale: 1.5}":                                     "scale must be a whole number",
		"upsample: {scale: [2]}":                                     "scale lists 1 value, but the input [4, 3, 6] is 2-D",
		"upsample: {from: c, scale: 2}":                              "gets the flat [1]",
		"resize":                                                     "either a size or a scale",
		"resize: {size: 2, scale: 2}":                                "either a size or a scale",
		"resize: {scale: 0.3}":                                       "turns 3 cells into 0",
		"resize: {scale: 1.0e+30}":                                   "turns 3 cells into",
		"conv_transpose: {filters: 2, kernel: 2, padding: same}":     "has no padding same",
		"conv_transpose: {filters: 2, kernel: 2, padding: 2}":        "cuts away all of the result",
		"conv_transpose: {filters: 3, kernel: 2, groups: 2}":         "must divide both",
		"conv_transpose: {filters: 2, kernel: 2, output_padding: 1}": "must be less than the stride or the dilation",
	} {
		expectOne(t, joined("[4, 3, 6]", "[3, 6]", layer), want)
	}
	expectOne(t, joined("[20000000]", "[1]", "gather: {from: [a, b]}"), "can name at most 16777216 positions")
	expectOne(t, joined("[20000000]", "[1]", "argmax"), "can name at most 16777216 positions")
}

func TestParametersAndOperationsOfProducts(t *testing.T) {
	n := mustParse(t, chain("[4, 3, 5]", "conv_transpose: {filters: 6, kernel: [2, 3], groups: 2}", "tensor: {shape: [1, 7, 2]}", "matmul: {from: [conv_transpose1, tensor1]}"))
	if got := fmt.Sprint(n.Parameters()); got != "[{conv_transpose1.weight weight [4, 3, 2, 3] true} {conv_transpose1.bias bias [6] true} {tensor1.weight weight [1, 7, 2] true}]" {
		t.Errorf("got %s", got)
	}
	for i, want := range []int{2*(4*3*5)*(3*2*3) + 6*4*7, 0, 2 * (6 * 4 * 2) * 7} {
		if got := n.Layers[i].Operations(); got != want {
			t.Errorf("%s takes %d operations, want %d", n.Layers[i].Name, got, want)
		}
	}
}

func TestABlockHidesALayerOfItsName(t *testing.T) {
	n := mustParse(t, "blocks: {upsample: {params: {by}, layers: [conv: {name: c, filters: 4, kernel: 1}, depth_to_space: {block: $by}]}}\n"+
		chain("[1, 3, 3]", "upsample: {by: 2}"))
	if got := names(n); got != "upsample1.c depth_to_space1" {
		t.Errorf("got %s", got)
	}
	checkRoundTrip(t, n)
}
