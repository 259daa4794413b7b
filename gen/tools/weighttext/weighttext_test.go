package weighttext

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/weights"
)

func TestAnyNameAndValueSurvivesTheRoundTrip(t *testing.T) {
	values := []float32{0.1, -1e-40, math.MaxFloat32, 0, 1.0 / 3, 7, 8, 9}
	want, shapes := weights.Tensors{}, map[string][]int{}
	for i, name := range []string{"a.weight", "# b: [c].bias", "'é\".weight", "- x=1.bias", strings.Repeat("long ", 50) + ".bias"} {
		shapes[name] = [][]int{{8}, {2, 4}, {2, 1, 2, 2}}[i%3]
		want[name] = weights.Tensor{Shape: shapes[name], Data: values}
	}
	text, err := Format(want, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := weights.Tensors{}
	if err := (Editor{shapes, got}).Read(bytes.NewReader(text), "w.yaml"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestALayersNameChoosesItsTensors(t *testing.T) {
	tensors := weights.Tensors{
		"a.weight": {Shape: []int{2, 3}, Data: []float32{1, 2, 3, 4, 5, 6}},
		"a.bias":   {Shape: []int{2}, Data: []float32{-1.5, 0}},
		"ab.bias":  {Shape: []int{1}, Data: []float32{9}},
	}
	text, err := Format(tensors, []string{"a", "a.bias"})
	if want := "a.bias: [-1.5, 0]\na.weight: # shape [2 3]\n  [[1, 2, 3],\n   [4, 5, 6]]\n"; err != nil || string(text) != want {
		t.Errorf("%v\n%s", err, text)
	}
	if _, err := Format(tensors, []string{"b"}); err == nil {
		t.Error("an unknown name passed")
	}
}

func newEditor() Editor { return Editor{map[string][]int{"w": {2, 2}}, weights.Tensors{}} }

func TestAssign(t *testing.T) {
	for assignment, want := range map[string][]float32{
		"w=[[1,2],[3,4]]":  {1, 2, 3, 4},
		"w = [1, 2, 3, 4]": {1, 2, 3, 4},
		"w=-.5":            {-0.5, -0.5, -0.5, -0.5},
		"w=":               nil,
		"w":                nil,
		"w=[]":             nil,
	} {
		e := newEditor()
		if err := e.Assign(assignment); (err != nil) != (want == nil) || !slices.Equal(e.Tensors["w"].Data, want) {
			t.Errorf("%s: %v, %v", assignment, e.Tensors, err)
		}
	}
}

func TestFaultsArePlaced(t *testing.T) {
	for text, want := range map[string]string{
		"w: [[1, 2],\n  [3]]": `f:2:3: "w" has shape [2, 2]: expected a list of 2, not a list of 1`,
		"w: [1, 2, 3]":        "expected a list of 4",
		"w: [1, 2, x, 4]":     `f:1:11: "w" has shape [2, 2]: expected a finite number, not "x"`,
		"w: nan":              "finite",
		"w: 1e39":             "finite",
		"w: &1 [*1, 1, 1, 1]": "alias",
		"w: 1\nw: 2":          `f:2:1: "w" is given twice`,
		"v: 1":                `f:1:1: the network has no tensor named "v"; it has "w"`,
		"w: 1\n---\nw: 2":     "more text",
		"[1]":                 "expected lines",
		"":                    "no values",
	} {
		if err := newEditor().Read(strings.NewReader(text), "f"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("w: [[1, 2], [3, 4]]")
	f.Fuzz(func(t *testing.T, text string) {
		e := newEditor()
		_ = e.Read(strings.NewReader(text), "f")
		if w, set := e.Tensors["w"]; set && (len(w.Data) != 4 || !w.Finite()) {
			t.Error(w)
		}
	})
}
