package spec

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"testing"
)

// examples returns the text of every spec in testdata.
func examples(t testing.TB) [][]byte {
	t.Helper()
	var all [][]byte
	for _, folder := range []string{"specs", "blocks"} {
		paths, err := filepath.Glob(filepath.Join("..", "testdata", folder, "*.yaml"))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no specs in %s: %v", folder, err)
		}
		for _, path := range paths {
			src, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, src)
		}
	}
	return all
}

func checkRoundTrip(t *testing.T, n *Network) {
	t.Helper()
	flat := Format(n)
	again := mustParse(t, string(flat))
	for _, l := range append(again.Layers, n.Layers...) {
		l.Position = Position{}
	}
	for _, in := range append(again.Inputs, n.Inputs...) {
		in.Layer.Position = Position{}
	}
	if !reflect.DeepEqual(n, again) {
		t.Errorf("the network changed on its way through\n%s", flat)
	}
}

// FuzzParse holds that any text gives either placed errors, or a network that survives Format.
func FuzzParse(f *testing.F) {
	for _, src := range examples(f) {
		f.Add(src)
	}
	f.Add([]byte("input: {shape: &s [2, 2]}\nlayers: [relu: &r {repeat: 2}, reshape: {<<: [*r], shape: *s}]"))
	f.Fuzz(func(t *testing.T, src []byte) {
		n, err := Parse("net.yaml", src)
		if err == nil {
			checkRoundTrip(t, n)
			return
		}
		var all Errors
		if !errors.As(err, &all) {
			t.Fatalf("%v is not a list of errors", err)
		}
		for _, fault := range all {
			if fault.Position.Line < 1 || fault.Position.Column < 1 {
				t.Errorf("%v has no place", fault)
			}
		}
	})
}

func TestAnyPrintableNameSurvives(t *testing.T) {
	for _, name := range []string{"a.b", "0", "1e3", "yes", "~", "null", "<<", "$x", "a: b", "[x], {y}", `"q" \ 'r'`, " pad ", "*/ `x` #", "名前", "a\u2028b"} {
		quoted := strconv.Quote(name)
		n := mustParse(t, chain("[1]", "relu: {name: "+quoted+"}", "add: {from: ["+quoted+", "+quoted+"]}"))
		if n.Layers[0].Name != name {
			t.Errorf("%q became %q", name, n.Layers[0].Name)
		}
		checkRoundTrip(t, n)
	}
}

func TestFormatNeedsLittleAndLeavesDefaultsOut(t *testing.T) {
	conv := &Layer{Kind: Conv, Shape: Shape{4}, Bias: true, Window: Window{1: {Kernel: 3, After: 1}}}
	got := string(Format(&Network{Inputs: []*Input{{Shape: Shape{2, 9}}}, Layers: []*Layer{
		conv,
		{Kind: BatchNorm, Eps: 1e-6, Momentum: 0.1, Activation: Activation{Name: LeakyReLU, Alpha: 0.01}},
		{Kind: Identity, Name: "bent", Activation: Activation{Name: ELU, Alpha: 2}},
		{Kind: MaxPool, From: []*Layer{conv}, Window: Window{1: {Kernel: 2, Stride: 2}}},
		{Kind: Flatten},
	}}))
	const want = `input: {shape: [2, 9]}
layers:
  - conv: {filters: 4, kernel: 3, padding: [[0, 1]]}
  - batchnorm: {eps: 1.0e-06, activation: leaky_relu}
  - elu: {name: bent, alpha: 2}
  - maxpool: {from: conv1, kernel: 2}
  - flatten
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}
