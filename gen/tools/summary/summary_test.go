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
