package importer

import (
	"slices"
	"testing"

	"kiln/gen/onnx/onnxpb"
)

// batchSize is the first size of the input's shape, as a list of one.
func (g graph) batchSize() string { return g.op("Slice", g.op("Shape", "x"), []int{0}, []int{1}) }

func TestWorkAcrossAnOpenBatchIsRefused(t *testing.T) {
	axis, axes := func(i int) with { return with{"axis": i} }, func(list ...int) with { return with{"axes": list} }
	turned := func(g graph) string { return g.op("Transpose", "x") }
	for name, c := range map[string]struct {
		blamed string
		build  func(g graph)
	}{
		"first of the batch":  {"Slice", func(g graph) { g.op("Sub", "x", g.op("Slice", "x", []int{0}, []int{1}, []int{0})) }},
		"last of the batch":   {"Slice", func(g graph) { g.op("Slice", "x", []int{-1}, []int{1 << 40}, []int{0}) }},
		"first two":           {"Slice", func(g graph) { g.op("Slice", "x", []int{0}, []int{2}, []int{0}) }},
		"reversed":            {"Slice", func(g graph) { g.op("Slice", "x", []int{-1}, []int{-1 << 40}, []int{0}, []int{-1}) }},
		"gathered":            {"Gather", func(g graph) { g.op("Sub", "x", g.op("Gather", "x", []int{0})) }},
		"joined":              {"Concat", func(g graph) { g.op("Concat", "x", "x", axis(0)) }},
		"mean":                {"ReduceMean", func(g graph) { g.op("Sub", "x", g.op("ReduceMean", "x", axes(0))) }},
		"largest of all":      {"ReduceMax", func(g graph) { g.op("Div", "x", g.op("ReduceMax", "x")) }},
		"after a transpose":   {"Softmax", func(g graph) { g.op("Softmax", g.op("Relu", turned(g)), axis(1)) }},
		"after a new axis":    {"ReduceMax", func(g graph) { g.op("ReduceMax", g.op("Unsqueeze", "x", []int{0}), axes(1)) }},
		"after flattening":    {"Softmax", func(g graph) { g.op("Softmax", g.op("Reshape", "x", []int{-1})) }},
		"merged with an axis": {"ReduceMean", func(g graph) { g.op("ReduceMean", g.op("Reshape", "x", []int{-1, 2}), axes(0)) }},
		"scrambled":           {"Reshape", func(g graph) { g.op("Reshape", turned(g), []int{-1, 4}) }},
		"cut across samples":  {"Reshape", func(g graph) { g.op("Reshape", g.op("Unsqueeze", "x", []int{0}), []int{0, 2, -1}) }},
		"shares of the batch": {"Softmax", func(g graph) { g.op("Add", "x", g.op("Softmax", g.op("Expand", 1.0, g.op("Shape", "x")), axis(0))) }},
		"counted by layers": {"ReduceSum", func(g graph) {
			g.op("Add", "x", g.op("ReduceSum", g.op("Expand", g.op("Softmax", g.random(4)), g.op("Shape", "x")), []int{0}))
		}},
		"every pair":       {"MatMul", func(g graph) { g.op("MatMul", "x", turned(g)) }},
		"another's values": {"Gather", func(g graph) { g.op("Gather", "x", g.op("ArgMax", "x", axis(1)), axis(1)) }},
		"each with each":   {"Sub", func(g graph) { g.op("Sub", g.op("Unsqueeze", "x", []int{0}), g.op("Unsqueeze", "x", []int{1})) }},
		"a window": {"MaxPool", func(g graph) {
			g.op("MaxPool", g.op("Unsqueeze", turned(g), []int{0}), with{"kernel_shape": []int{3}, "pads": []int{1, 1}})
		}},
		"divided by its size": {"Div", func(g graph) { g.op("Div", "x", g.op("Cast", g.batchSize(), with{"to": 1})) }},
		"cut by its size":     {"Slice", func(g graph) { g.op("Slice", "x", []int{0}, g.batchSize(), []int{1}) }},
		"numbered": {"Add", func(g graph) {
			count := g.op("Cast", g.batchSize(), with{"to": 1})
			g.op("Add", "x", g.op("Unsqueeze", g.op("Range", 0.0, count, 1.0), []int{1}))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGraph(13, 0, 4)
			c.build(g)
			_, err := importBytes(g.bytes(), Options{})
			expectError(t, err, c.blamed+` "v`, "each sample on its own")
		})
	}
}

func TestAnOpenBatchMayMoveAndBeMeasured(t *testing.T) {
	x := []float32{1, 2, 3, 4}
	for name, c := range map[string]struct {
		build func(g graph)
		want  []float64
	}{
		"all of it":     {func(g graph) { g.op("Slice", "x", []int{0, 1}, []int{1 << 40, 3}) }, []float64{2, 3}},
		"up to its end": {func(g graph) { g.op("Slice", "x", []int{0}, g.batchSize()) }, []float64{1, 2, 3, 4}},
		"transposed":    {func(g graph) { g.op("ReduceMax", g.op("Transpose", "x"), with{"axes": []int{0}}) }, []float64{4}},
		"parts as samples": {func(g graph) {
			sums := g.op("ReduceSum", g.op("Reshape", "x", []int{-1, 2}), []int{1})
			g.op("ReduceMax", g.op("Reshape", sums, g.op("Concat", g.batchSize(), []int{2}, with{"axis": 0})), with{"axes": []int{1}})
		}, []float64{7}},
		"divided by another size": {func(g graph) {
			g.op("Div", "x", g.op("Cast", g.op("Gather", g.op("Shape", "x"), []int{1}), with{"to": int(onnxpb.Element_FLOAT)}))
		}, []float64{0.25, 0.5, 0.75, 1}},
		"a constant for each sample": {func(g graph) {
			g.op("Add", "x", g.op("Expand", g.floats([]int{4}, 1, 0, 0, 2), g.op("Shape", "x")))
		}, []float64{2, 2, 3, 6}},
		"layers on a constant for each sample": {func(g graph) {
			g.op("Add", "x", g.op("Softmax", g.op("Expand", 1.0, g.op("Shape", "x"))))
		}, []float64{1.25, 2.25, 3.25, 4.25}},
		"traced with one sample": {func(g graph) {
			g.op("ReduceMax", g.op("MatMul", g.op("Reshape", "x", []int{1, -1}), g.floats([]int{4, 2}, slices.Repeat([]float32{1, 2}, 4)...)))
		}, []float64{20}},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGraph(13, 0, 4)
			c.build(g)
			expectClose(t, predict(g.imported(t, Options{}), x...), c.want)
		})
	}
}
