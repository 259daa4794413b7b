package importer

import (
	"math"
	"slices"
	"testing"

	"kiln/gen/check/oracle"
	described "kiln/gen/emit/describe"
	"kiln/gen/onnx/onnxpb"
	runtime "kiln/runtime/model"
)

func TestMaxAndMinOfTwoAreExact(t *testing.T) {
	for op, sign := range map[string]float32{"Max": 1, "Min": -1} {
		for _, shape := range [][]int{{0, 4}, {0, 2, 2}, {0, 2, 1, 2}} {
			g := newGraph(13, shape...)
			half := shape[1] / 2
			g.op(op, g.op("Slice", "x", []int{0}, []int{half}, []int{1}), g.op("Slice", "x", []int{half}, []int{9}, []int{1}))
			x := []float32{sign * 0.5, sign * 3.3, sign * -1e30, sign * -1e15}
			if got := oracle.Float32s(predict(g.imported(t, Options{}), x...)); !slices.Equal(got, x[:2]) {
				t.Errorf("%s on %v: got %v, want %v", op, shape, got, x[:2])
			}
		}
	}
}

func texts(names ...string) (list [][]byte) {
	for _, name := range names {
		list = append(list, []byte(name))
	}
	return list
}

// logistic adds skl2onnx's classifier of two classes, with z = weight*x + intercept.
func (g graph) logistic(weight, intercept float32, labels with) string {
	label := g.op("ml.LinearClassifier", "x", labels, with{
		"coefficients": []float32{-weight, weight}, "intercepts": []float32{-intercept, intercept}, "post_transform": "LOGISTIC",
	})
	n := g.Graph.Nodes[len(g.Graph.Nodes)-1]
	n.Outputs = append(n.Outputs, label+"p")
	return g.op("Identity", label+"p")
}

func (g graph) oneAgainstTheRest(weight, intercept float32) string {
	return g.op("Slice", g.logistic(weight, intercept, with{"classlabels_ints": []int{0, 1}}), []int{1}, []int{2}, []int{1})
}

func TestProbabilitiesAreNotSquashedAgain(t *testing.T) {
	sigmoid := func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	columns, unit := with{"axis": 1}, with{"axis": 1, "p": 1}
	named := func(g graph, names ...string) {
		g.store(&onnxpb.Tensor{Name: "classes", Element: onnxpb.Element_STRING, Strings: texts(names...)})
	}
	logits := func(g graph, weights ...float32) string {
		return g.op("MatMul", "x", g.floats([]int{1, len(weights)}, weights...))
	}
	for name, c := range map[string]struct {
		build func(g graph)
		task  runtime.Task
		want  float64 // of "yes", when x is 1
	}{
		"logistic": {func(g graph) { g.logistic(2, 1, with{"classlabels_strings": texts("no", "yes")}) }, runtime.Classify, sigmoid(3)},
		"logistic in double": {func(g graph) {
			named(g, "no", "yes")
			p := g.op("Sigmoid", logits(g, -3, 3))
			g.op("Div", p, g.op("ReduceSum", g.op("Abs", p), []int{1}))
		}, runtime.Classify, sigmoid(3)},
		"one against the other": {func(g graph) {
			p := g.oneAgainstTheRest(2, 1)
			both := g.op("LpNormalization", g.op("Concat", g.op("Sub", 1.0, p), p, columns), unit)
			g.op("ml.ZipMap", both, with{"classlabels_strings": texts("no", "yes")})
		}, runtime.Classify, sigmoid(3)},
		"one against the rest": {func(g graph) {
			named(g, "no", "maybe", "yes")
			g.op("LpNormalization", g.op("Concat", g.oneAgainstTheRest(-2, -1), g.oneAgainstTheRest(1, -3), g.oneAgainstTheRest(2, 2), columns), unit)
		}, runtime.Classify, sigmoid(4) / (sigmoid(-3) + sigmoid(-2) + sigmoid(4))},
		"an ensemble whose members have labels too": {func(g graph) {
			named(g, "0", "1")
			p := g.logistic(2, 1, with{"classlabels_ints": []int{0, 1}})
			names := g.store(&onnxpb.Tensor{Element: onnxpb.Element_STRING, Strings: texts("no", "yes")})
			label := g.op("Reshape", g.op("ml.ArrayFeatureExtractor", names, g.op("ArgMax", p, columns)), []int{-1})
			g.Graph.Outputs = []*onnxpb.Value{declared(label, onnxpb.Element_STRING), declared(p, onnxpb.Element_FLOAT)}
		}, runtime.Classify, sigmoid(3)},
		"mean of softmaxes": {func(g graph) {
			named(g, "no", "yes")
			g.op("Mean", g.op("Softmax", logits(g, 0, 2)), g.op("Softmax", logits(g, 0, 4)))
		}, runtime.Classify, (sigmoid(2) + sigmoid(4)) / 2},
		"classes merged by a matrix": {func(g graph) {
			named(g, "no", "yes")
			g.op("MatMul", g.op("Softmax", logits(g, 0, 2, 2)), g.floats([]int{3, 2}, 1, 0, 0, 1, 0, 1))
		}, runtime.Classify, sigmoid(2 + math.Ln2)},
		"a head for each label": {func(g graph) {
			named(g, "no", "yes")
			g.op("Concat", g.op("Sigmoid", logits(g, 1)), g.op("Sigmoid", logits(g, 3)), columns)
		}, runtime.Tag, sigmoid(3)},
		"logits": {func(g graph) { named(g, "no", "yes"); logits(g, 1, 3) }, runtime.Classify, sigmoid(2)},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGraph(13, 0, 1)
			c.build(g)
			r := g.imported(t, Options{})
			m, err := runtime.Wrap(nil, described.Network(r.Network, r.Weights.Tensors), r.Weights)
			if err != nil {
				t.Fatal(err)
			}
			p, err := m.Interpret(oracle.Float32s(predict(r, 1)))
			if err != nil || p.Label != "yes" || m.Describe().Task != c.task {
				t.Errorf("got %q, %v and the task %s from\n%s", p.Label, err, m.Describe().Task, r.Spec)
			}
			expectClose(t, []float64{float64(p.Probability)}, []float64{c.want})
		})
	}
}
