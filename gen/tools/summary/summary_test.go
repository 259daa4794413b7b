package summary

import (
	"strings"
	"testing"

	"kiln/spec"
)

func TestLeNet(t *testing.T) {
	net, err := spec.Load("../../../testdata/specs/lenet5.yaml")
	if err != nil {
		t.Fatal(err)
	}
	table := Table(net)
	for _, want := range []string{" 156 ", " 1,516 ", " 48,120 ", " 60,806 ", "conv 5x5, tanh", "[16, 10, 10]"} {
		if !strings.Contains(table, want) {
			t.Errorf("no %q in\n%s", want, table)
		}
	}
}

func TestBranchesAndFrozenLayers(t *testing.T) {
	net, err := spec.Parse("net.yaml", []byte("input: {shape: [1000]}\nlayers: [scale: {name: größe, frozen: true}, add: {from: [input, größe]}]"))
	if err != nil {
		t.Fatal(err)
	}
	const want = `net

layer  kind           from          shape   parameters  operations
input                               [1000]
größe  scale, frozen                [1000]       2,000       2,000
add1   add            input, größe  [1000]           0       1,000
total                                            2,000       3,000

2,000 parameters are frozen, and 0 are trained.
`
	if got := Table(net); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestPortsAndAxes(t *testing.T) {
	net, err := spec.Parse("net.yaml", []byte(`
inputs: {ids: {shape: [5], tokens: 1000}, x: {shape: [4]}}
layers: [tensor: {shape: [4, 1000]}, gather: {from: [tensor1, ids], axis: 1}, reduce: {by: mean, axes: 1}, add: {from: [reduce1, x]}, argmax]
outputs: {scores: add1, best: {from: argmax1, type: int64}}`))
	if err != nil {
		t.Fatal(err)
	}
	const want = `net

layer    kind                  from          shape      parameters  operations
ids      int64, 1,000 tokens                 [5]
x                                            [4]
tensor1  tensor                              [4, 1000]       4,000           0
gather1  gather on axis 1      tensor1, ids  [4, 5]              0           0
reduce1  reduce mean over [1]                [4]                 0          20
add1     add                   reduce1, x    [4]                 0           4
argmax1  argmax                              [1]                 0           4
total                                                        4,000          28

output  from     shape  type
scores  add1     [4]    float32
best    argmax1  [1]    int64
`
	if got := Table(net); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestOtherSizesAreListed(t *testing.T) {
	net, err := spec.Parse("net.yaml", []byte("input: {shape: {per_size: [[2, 3], [2, 500]]}}\nlayers: [relu]"))
	if err != nil {
		t.Fatal(err)
	}
	if got := Table(net); !strings.HasSuffix(got, "\nIt also takes input [2, 500], in 1,000 operations.\n") {
		t.Errorf("got\n%s", got)
	}
}
