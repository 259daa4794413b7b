package importer

import (
	"slices"
	"testing"

	"kiln/gen/onnx/onnxpb"
)

func TestQuantisedGraphsRunInFloats(t *testing.T) {
	bytes := func(g graph, shape []int, values ...int32) string {
		return g.store(&onnxpb.Tensor{Element: onnxpb.Element_UINT8, Dims: wide(shape), Int32S: values})
	}
	// The weights stand for [[1, -2], [0.5, 4]], with a scale for each column.
	weights := func(g graph) []any {
		return []any{bytes(g, []int{2, 2}, 12, 9, 11, 12), g.floats([]int{2}, 0.5, 2), bytes(g, []int{2}, 10, 10)}
	}
	grid := func(g graph) []any { return []any{0.125, bytes(g, nil, 0)} } // 0 to 31.875
	step := func(g graph, op, x string) string { return g.op(op, append([]any{x}, grid(g)...)...) }
	for name, c := range map[string]struct {
		build func(g graph)
		kinds string
		want  []float64
	}{
		"in pairs": {func(g graph) {
			y := g.op("MatMul", "x", g.op("DequantizeLinear", weights(g)...))
			step(g, "DequantizeLinear", step(g, "QuantizeLinear", y))
		}, "dense", []float64{3.56, 0}},
		"as operators": {func(g graph) {
			y := g.op("QLinearMatMul", slices.Concat([]any{step(g, "QuantizeLinear", "x")}, grid(g), weights(g), grid(g))...)
			step(g, "DequantizeLinear", y)
		}, "clip dense", []float64{3.56, 0}},
		"dynamic": {func(g graph) {
			x, w := g.outputs(3, g.op("DynamicQuantizeLinear", "x")), weights(g)
			g.op("Mul", g.op("Cast", g.op("MatMulInteger", x[0], w[0], x[2], w[2]), with{"to": 1}), g.op("Mul", x[1], w[1]))
		}, "dense", []float64{3.56, -2.12}},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGraph(13, 0, 2)
			c.build(g)
			r := g.imported(t, Options{})
			expectClose(t, predict(r, 3.06, 1), c.want)
			if kindsOf(r) != c.kinds || !slices.Equal(r.Notes, []string{quantisedNote}) {
				t.Errorf("got\n%s", r.Spec)
			}
		})
	}

	g := newGraph(13, 0, 3)
	step(g, "QuantizeLinear", "x")
	expectClose(t, predict(g.imported(t, Options{}), 3.06, -1, 99), []float64{24, 0, 255})
}
