package importer

import (
	"math"
	"slices"
	"testing"

	"kiln/gen/onnx/onnxpb"
)

var (
	infinity      = float32(math.Inf(1))
	specialValues = []float32{-infinity, -2, float32(math.Copysign(0, -1)), 0, 0.25, 1, 3, infinity, float32(math.NaN())}
)

// expectAlike is expectClose for numbers that need not be finite.
func expectAlike(t *testing.T, what any, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool {
		return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a/b-1) < 1e-6
	}) {
		t.Errorf("%v gives %.6g\nwant %.6g", what, got, want)
	}
}

func TestPowersAndSignsOfSpecialValues(t *testing.T) {
	check := func(what any, build func(g graph), f func(x float64) float64) {
		g := newGraph(14, 1, len(specialValues))
		build(g)
		var want []float64
		for _, x := range specialValues {
			want = append(want, f(float64(x)))
		}
		expectAlike(t, what, predict(g.imported(t, Options{}), specialValues...), want)
	}
	for _, c := range []float64{-3, -2, -1.5, -0.5, 0.25, 0.5, 1.5, 2, 3} {
		check(c, func(g graph) { g.op("Pow", "x", c) }, func(x float64) float64 { return math.Pow(x, c) })
	}
	for _, base := range []float64{0.5, 1, 2} {
		check(base, func(g graph) { g.op("Pow", base, "x") }, func(x float64) float64 { return math.Pow(base, x) })
	}
	check("Sign", func(g graph) { g.op("Sign", "x") }, func(x float64) float64 { return max(-1, min(1, x*1e9)) })
}

func TestCumSumAlongAFixedLength(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		axis, exclusive, reverse int
		want                     []float64
	}{
		{2, 0, 0, []float64{1, 3, 6, 10, 15, 0.5, -6.5, inf, inf, inf}},
		{2, 1, 0, []float64{0, 1, 3, 6, 10, 0, 0.5, -6.5, inf, inf}},
		{-1, 0, 1, []float64{15, 14, 12, 9, 5, inf, inf, inf, 19, 10}},
		{2, 1, 1, []float64{14, 12, 9, 5, 0, inf, inf, 19, 10, 0}},
		{1, 0, 0, []float64{1, 2, 3, 4, 5, 1.5, -5, inf, 13, 15}},
	} {
		g := newGraph(14, 0, 2, 5)
		g.op("CumSum", "x", g.op("Squeeze", []int{c.axis}), with{"exclusive": c.exclusive, "reverse": c.reverse})
		expectAlike(t, c, predict(g.imported(t, Options{}), 1, 2, 3, 4, 5, 0.5, -7, infinity, 9, 10), c.want)
	}
	g := newGraph(14, 0, 6)
	g.Graph.Inputs[0].Type.Tensor.Element = onnxpb.Element_INT64
	g.op("CumSum", "x", g.op("Squeeze", []int{1}))
	expectClose(t, predict(g.imported(t, Options{}), 0, 0, 1, 1, 1, 1), []float64{0, 0, 1, 2, 3, 4})
	g = newGraph(14, 0, 1)
	g.op("Add", "x", g.op("CumSum", "x", g.op("Squeeze", []int{1}), with{"exclusive": 1}))
	expectClose(t, predict(g.imported(t, Options{}), 7), []float64{7})
}
