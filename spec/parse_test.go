package spec

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, src string) *Network {
	t.Helper()
	n, err := Parse("net.yaml", []byte(src))
	if err != nil {
		t.Fatalf("%v\n%s", err, src)
	}
	return n
}

func mustLoad(t *testing.T, path string) *Network {
	t.Helper()
	n, err := Load(filepath.Join("..", "testdata", path))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// chain returns a spec whose layers start on line 3.
func chain(shape string, layers ...string) string {
	return "input: {shape: " + shape + "}\nlayers:\n  - " + strings.Join(layers, "\n  - ") + "\n"
}

func names(n *Network) string {
	var all []string
	for _, l := range n.Layers {
		all = append(all, l.Name)
	}
	return strings.Join(all, " ")
}

func TestShapes(t *testing.T) {
	for _, c := range []struct{ input, layer, want string }{
		{"[1, 5]", "maxpool: {kernel: 2, stride: 2, padding: 1, ceil: true}", "[1, 3]"},
		{"[1, 5, 5]", "avgpool: {kernel: 2, ceil: true}", "[1, 3, 3]"},
		{"[1, 1]", "maxpool: {kernel: 2, ceil: true}", "[1, 1]"},
		{"[1, 7, 7]", "maxpool: {kernel: 2, dilation: 3, stride: 1}", "[1, 4, 4]"},
		{"[1, 7, 8]", "avgpool: {kernel: 3, stride: 2, padding: same}", "[1, 4, 4]"},
		{"[1, 4]", "maxpool: {kernel: 3, stride: 1, padding: [[2, 0]]}", "[1, 4]"},
		{"[1, 32, 32]", "conv: {filters: 2, kernel: 5, stride: 2}", "[2, 14, 14]"},
		{"[1, 9, 9]", "conv: {filters: 2, kernel: [1, 4], stride: [3, 1], padding: [0, [1, 2]]}", "[2, 3, 9]"},
		{"[2, 3, 3]", "pad: {padding: [1, [0, 2]]}", "[2, 5, 5]"},
		{"[12, 3, 3]", "depth_to_space: {block: [2, 3]}", "[2, 6, 9]"},
		{"[2, 3, 3]", "reshape: {shape: [6, 3]}", "[6, 3]"},
		{"[2, 3]", "concat: {from: [input, input, input]}", "[6, 3]"},
		{"[2, 3]", "global_maxpool", "[2]"},
		{"[2, 3]", "flatten:", "[6]"},
	} {
		if got := mustParse(t, chain(c.input, c.layer)).Output().Shape.String(); got != c.want {
			t.Errorf("%s on %s gives %s, want %s", c.layer, c.input, got, c.want)
		}
	}
}

func TestSamePutsTheOddCellAfter(t *testing.T) {
	got := mustParse(t, chain("[1, 8]", "conv: {filters: 1, kernel: 4, padding: same}")).Output().Window
	if want := (Window{{1, 1, 1, 0, 0}, {4, 1, 1, 1, 2}}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLeNetCounts(t *testing.T) {
	n := mustLoad(t, "specs/lenet5.yaml")
	for i, want := range map[int]int{0: 156, 2: 1516, 4: 48120, 6: 10164} {
		if got := n.Layers[i].ParameterCount(); got != want {
			t.Errorf("%s has %d parameters, want %d", n.Layers[i].Name, got, want)
		}
	}
	if got, want := n.Layers[0].Operations(), 6*28*28*(2*25+1+1); got != want {
		t.Errorf("c1 takes %d operations, want %d", got, want)
	}
	if got := fmt.Sprint(n.Layers[2].Parameters()); got != "[{c3.weight weight [16, 6, 5, 5] true} {c3.bias bias [16] true}]" {
		t.Errorf("c3 has %s", got)
	}
}

func TestDefaultNamesCountTheWordWritten(t *testing.T) {
	n := mustParse(t, chain("[4]", "dense: {name: a, units: 4}", "relu", "dense: {units: 4, activation: relu}",
		"relu: {activation: tanh}", "tanh", "dense: {units: 2, repeat: 2}", "dense: {name: b, units: 2, repeat: 2}"))
	if got, want := names(n), "a relu1 dense2 relu2.relu relu2 tanh1 dense3 dense4 b.0 b.1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if first, second := n.Layers[3], n.Layers[4]; first.Activation.Name != ReLU || second.Activation.Name != Tanh || second.From[0] != first {
		t.Errorf("relu with an activation became %+v and %+v", first, second)
	}
}

func TestOptimizerDefaultsArePyTorchs(t *testing.T) {
	for optimizer, want := range map[string][3]float64{
		"sgd": {0.001, 0, 0}, "adagrad": {0.01, 1e-10, 0}, "rmsprop": {0.01, 1e-8, 0}, "adam": {0.001, 1e-8, 0}, "adamw": {0.001, 1e-8, 0.01},
	} {
		train := mustParse(t, chain("[2]", "relu")+"loss: mse\ntrain: {optimizer: "+optimizer+"}").Train
		if got := [3]float64{train.Rates[0], train.Eps, train.WeightDecay}; got != want || !train.Shuffle || train.Validation != 0 {
			t.Errorf("%s: got %+v, want lr, eps and weight decay %v", optimizer, train, want)
		}
	}
}

func TestTourFillsEveryField(t *testing.T) {
	n := mustLoad(t, "blocks/tour.yaml")
	want := Train{
		Optimizer: SGD, Rates: []float64{0.1, 1e-5}, Momentum: 0.9, Nesterov: true, WeightDecay: 1e-4, Clip: 2, Cosine: true,
		Warmup: 0.5, Batch: 8, Epochs: 3, Seed: math.MaxUint64, Validation: 0.1, Patience: 2, TargetLoss: 0.01,
		LabelSmoothing: 0.1, ClassWeights: []float64{1, 2, 0.5}, Init: Init{"normal", 0.1},
	}
	if !reflect.DeepEqual(*n.Train, want) {
		t.Errorf("train is %+v", *n.Train)
	}
	if !slices.Equal(n.Input().Std, []float64{0.5, 0.5, 0.5}) || !n.Input().ChannelsLast || !slices.Equal(n.Classes, []string{"cat", "no", "7"}) {
		t.Errorf("input is %+v and classes are %q", n.Input(), n.Classes)
	}
	if got := n.Layers[2].Activation; got != (Activation{Name: Clip, Alpha: -2, Beta: math.Inf(1)}) {
		t.Errorf("clip is %+v", got)
	}
	if n.Parameters()[0].Trainable {
		t.Error("a frozen layer's weight is trainable")
	}
}

func TestOtherWaysToSaveTheSameSpec(t *testing.T) {
	const clean = "input: {shape: [1, 6, 6]}\nlayers:\n- conv: {filters: 2, kernel: [3, 1], bias: false}\n- conv: {filters: 2, kernel: [3, 1]}\n- batchnorm\n"
	want := string(Format(mustParse(t, clean)))
	for name, src := range map[string]string{
		"windows":    "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"utf-16":     "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"markers":    "# title\n\n---\n" + clean + "---\n",
		"yaml 1.1":   strings.NewReplacer("false", "no", "batchnorm", "batchnorm: {eps: 1.0e-05}").Replace(clean),
		"anchors":    strings.Replace(strings.Replace(clean, "[3, 1]", "&id001 [3, 1]", 1), "kernel: [3, 1]", "kernel: *id001", 1),
		"merge keys": "input: {shape: [1, 6, 6]}\nlayers:\n- conv: &c {filters: 2, kernel: [3, 1], bias: false}\n- conv: {<<: *c, bias: true}\n- batchnorm: {}\n",
		"json":       `{"layers": [{"conv": {"filters": 2, "kernel": [3, 1], "bias": false}}, {"conv": {"filters": 2, "kernel": [3, 1]}}, "batchnorm"], "input": {"shape": [1, 6, 6]}}`,
	} {
		if got := string(Format(mustParse(t, src))); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, want)
		}
	}
}
