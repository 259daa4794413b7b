package importer

import (
	"math"
	"strings"
	"testing"

	"kiln/gen/onnx/onnxpb"
)

func TestWholeNumbersAreRightOrNaN(t *testing.T) {
	square := func(g graph) string { return g.op("Mul", "x", "x") }
	for name, c := range map[string]struct {
		build  func(g graph)
		want   []float64 // of 1, 2, 3
		passes []float32
	}{
		"difference": {func(g graph) { g.op("Sub", square(g), []int{1 << 24}) }, []float64{1 - 1<<24, 4 - 1<<24, 9 - 1<<24}, []float32{4097, 0, 0}},
		"comparison": {func(g graph) { g.op("Greater", square(g), []int{3}) }, []float64{0, 1, 1}, []float32{0, 5001, 0}},
		"remainder":  {func(g graph) { g.op("Mod", g.op("ReduceSum", "x", []int{1}), []int{4}) }, []float64{2}, []float32{9000001, 9000001, 9000001}},
		"cancelling": {func(g graph) { g.op("ReduceSum", "x", []int{1}) }, []float64{6}, []float32{1 << 24, 1, -1 << 24}},
		"matrix":     {func(g graph) { g.op("MatMul", "x", []int{5, 1, -5}) }, []float64{-8}, []float32{1 << 23, 1, 1 << 23}},
		"cast":       {func(g graph) { g.op("Cast", g.op("Sub", square(g), "x"), with{"to": 1}) }, []float64{0, 2, 6}, []float32{5001, 0, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGraph(13, 0, 3)
			g.Graph.Inputs[0].Type.Tensor.Element = onnxpb.Element_INT64
			c.build(g)
			result := g.imported(t, Options{})
			expectClose(t, predict(result, 1, 2, 3), c.want)
			if got := predict(result, c.passes...); !math.IsNaN(got[0]) {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestSafeWholeNumbersAreNotChecked(t *testing.T) {
	for element, build := range map[onnxpb.Element]func(g graph){
		onnxpb.Element_BOOL:  func(g graph) { g.op("Sub", g.op("ReduceSum", g.op("Cast", "x", with{"to": 7}), []int{1}), []int{1}) },
		onnxpb.Element_FLOAT: func(g graph) { g.op("Add", g.op("Mul", g.op("ArgMax", "x", with{"axis": 1}), []int{7}), []int{1}) },
		onnxpb.Element_INT64: func(g graph) { g.op("Cast", g.op("Mul", "x", "x"), with{"to": 1}) },
	} {
		g := newGraph(13, 0, 3)
		g.Graph.Inputs[0].Type.Tensor.Element = element
		build(g)
		if text := body(g.imported(t, Options{})); strings.Contains(text, "compare") {
			t.Errorf("a safe graph is checked:\n%s", text)
		}
	}
}
