package importer

import "testing"

func TestFusedOperators(t *testing.T) {
	g := newGraph(13, 0, 1, 2)
	g.op("FusedConv", "x", g.floats([]int{1, 1, 1}, 2), g.floats([]int{1}, 1), "x", with{"activation": "Clip", "activation_params": []float32{-1, 6}})
	g.Graph.Nodes[0].Domain = "com.microsoft"
	expectClose(t, predict(g.imported(t, Options{}), -3, 1), []float64{-1, 4})

	g = newGraph(13, 0, 2)
	g.op("FusedGemm", "x", g.floats([]int{2, 2}, 1, 0, 0, 1), with{"alpha": 2.0, "activation": "LeakyRelu", "activation_alpha": 0.25})
	g.Graph.Nodes[0].Domain = "com.microsoft"
	expectClose(t, predict(g.imported(t, Options{}), -3, 1), []float64{-1.5, 2})
}

func TestBatchNormWithComputedStatistics(t *testing.T) {
	g := newGraph(13, 1, 2, 2)
	over := with{"axes": []int{0, 2}, "keepdims": 0}
	g.op("BatchNormalization", "x", g.floats([]int{2}, 1, 2), g.floats([]int{2}, 0, 1), g.op("ReduceMean", "x", over), g.op("ReduceMax", "x", over))
	expectClose(t, predict(g.imported(t, Options{}), 0, 4, 3, 9), []float64{-1, 1, -1, 3})
}
