package spec

import (
	"fmt"
	"testing"
)

// anonymous formats a network with default names, so that only its structure shows.
func anonymous(n *Network) string {
	for _, l := range n.Layers {
		l.Name = ""
	}
	return string(Format(n))
}

func TestBlocksExpandToTheFlatSpecs(t *testing.T) {
	for _, name := range []string{"resnet18.yaml", "mobilenet.yaml"} {
		if got, want := anonymous(mustLoad(t, "blocks/"+name)), anonymous(mustLoad(t, "specs/"+name)); got != want {
			t.Errorf("%s expands to\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestNamesInBlocksFollowPyTorch(t *testing.T) {
	n := mustParse(t, "blocks: {b: {layers: [dense: {name: fc, units: 2}, relu]}}\n"+
		chain("[2]", "b", "b: {name: body, repeat: 2, frozen: true}", "add: {from: [body, b1.fc, body.0]}"))
	if got, want := names(n), "b1.fc relu1 body.0.fc relu2 body.1.fc relu3 add1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if from := n.Output().From; from[0].Name != "relu3" || from[1].Name != "b1.fc" || from[2].Name != "relu2" {
		t.Errorf("add reads %s, %s and %s", from[0].Name, from[1].Name, from[2].Name)
	}
	if n.Layers[0].Frozen || !n.Layers[4].Frozen {
		t.Error("frozen does not follow the use")
	}
}

func TestParametersCarryAnyValue(t *testing.T) {
	n := mustParse(t, `
blocks:
  b:
    params: {skip, kernel: [3], activation: relu}
    layers:
      - conv: {name: c, filters: 2, kernel: $kernel, dilation: 1 << $index, padding: same, activation: $activation}
      - add: {name: "$sum", from: [c, $skip]}
`+chain("[2, 20]", "tanh: {name: c}", "b: {skip: c, repeat: 3, activation: {elu: {alpha: 2}}}"))
	conv, add := n.Layers[5], n.Layers[6]
	if conv.Window[1].Dilation != 4 || conv.Activation != (Activation{Name: ELU, Alpha: 2}) || add.Name != "b3.$sum" || add.From[1] != n.Layers[0] {
		t.Errorf("got\n%s", Format(n))
	}
}

func TestActivationOnAUseFollowsTheBlock(t *testing.T) {
	n := mustParse(t, "blocks: {b: {layers: [relu]}, e: {layers: []}}\n"+chain("[2]", "b: {activation: tanh}", "e: {activation: gelu}"))
	if got, want := names(n), "relu1 b1.tanh e1.gelu"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestExpressions(t *testing.T) {
	for expression, want := range map[string]int{
		"$n": 7, "$n / 2": 3, "$n % 4": 3, "-$n + 2 * (1 + $n)": 9, "$channels * 0.1": 3, "$half * 4": 2, "$n / 3.5": 2,
	} {
		src := fmt.Sprintf("blocks: {b: {params: {n: 7, half: 0.5}, layers: [dense: {units: %s, if: $n > 1 && !($n == 8)}]}}\n", expression)
		if got := mustParse(t, src+chain("[30]", "b")).Output().Shape[0]; got != want {
			t.Errorf("%s is %d, want %d", expression, got, want)
		}
	}
}
