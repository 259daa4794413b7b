package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/gen/onnx/exporter"
	"kiln/gen/onnx/onnxpb"
	"kiln/runtime/weights"
	"kiln/spec"
)

func exported(t testing.TB, network *spec.Network, file *weights.File) []byte {
	t.Helper()
	raw, err := exporter.Model(network, file)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

func roundTrip(t *testing.T, network *spec.Network, seed uint64) *Result {
	t.Helper()
	tensors := randomspec.Weights(network, seed)
	again, err := importBytes(exported(t, network, &weights.File{Tensors: tensors}), Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, spec.Format(network))
	}
	x := randomspec.Values(2*network.InputSize(), seed)
	expectClose(t, predict(again, x...), oracle.Predict(network, oracle.Widen(tensors), x))
	return again
}

func TestRandomNetworksSurviveExportAndImport(t *testing.T) {
	kinds := map[spec.Kind]bool{}
	for seed := range uint64(300) {
		network := randomspec.Network(seed)
		if slices.ContainsFunc(network.Layers, func(l *spec.Layer) bool { return l.ParameterCount() > 1e6 }) {
			continue
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { roundTrip(t, network, seed) })
		for _, l := range network.Layers {
			kinds[l.Kind] = true
		}
	}
	if len(kinds) != len(spec.Kinds()) {
		t.Errorf("only the kinds %v were tried", kinds)
	}
}

func TestEveryActivationComesBackAsItself(t *testing.T) {
	for _, a := range spec.Activations() {
		if a.Name == spec.Clip || a.Name == spec.Linear {
			a.Alpha, a.Beta = -0.25, 0.5
		}
		network := &spec.Network{Inputs: []*spec.Input{{Shape: spec.Shape{5}}}, Layers: []*spec.Layer{
			{Kind: spec.Identity, Activation: spec.Activation{Name: spec.Exp}}, {Kind: spec.Identity, Activation: a},
		}}
		if !slices.Contains([]string{spec.Log, spec.Sqrt}, a.Name) {
			network.Layers[0] = &spec.Layer{Kind: spec.Dense, Shape: spec.Shape{5}, Activation: spec.Activation{Name: spec.Tanh}}
		}
		network, err := spec.Parse("net.yaml", spec.Format(network))
		if err != nil {
			t.Fatal(err)
		}
		if again := roundTrip(t, network, 1); len(again.Network.Layers) != 2 || again.Network.Output().Activation != rounded(a) {
			t.Errorf("%s came back as\n%s", a.Name, again.Spec)
		}
	}
}

func TestExportKeepsTheImportedShapeAndTheClasses(t *testing.T) {
	g := newGraph(13, 1, 4, 4)
	g.op("Flatten", g.op("Conv", g.op("Unsqueeze", "x", []int{1}), g.random(2, 1, 4, 4)))
	result := g.imported(t, Options{Classes: []string{"a", `"b"`}})
	var m onnxpb.Model
	if err := proto.Unmarshal(exported(t, result.Network, result.Weights), &m); err != nil {
		t.Fatal(err)
	}
	if got := describe(m.Graph.Inputs[0].Type.Tensor.Shape.Dims); got != "[?, 4, 4]" || !strings.Contains(body(result), "shape: [1, 4, 4]") {
		t.Errorf("exported the input %s from\n%s", got, result.Spec)
	}
	if got := entriesOf(m.Metadata)[onnxpb.ClassesKey]; got != `["a","\"b\""]` {
		t.Errorf("got the classes %s", got)
	}
}
