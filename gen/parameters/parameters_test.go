package parameters

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kiln/spec"
)

func parse(t *testing.T, input, layers, rest string) *spec.Network {
	t.Helper()
	net, err := spec.Parse("test.yaml", []byte("name: test\ninput: {shape: "+input+"}\nlayers: ["+layers+"]\n"+rest))
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func TestEachInitialisationHasItsVariance(t *testing.T) {
	for init, want := range map[string]float64{"he": 2. / 200, "xavier": 2. / 300, "lecun": 1. / 200, "uniform": 1. / 600, "normal": 1} {
		net := parse(t, "[200]", "{dense: {units: 100}}", "loss: mse\ntrain: {optimizer: sgd, lr: 1, batch: 1, epochs: 1, init: "+init+"}")
		if got := variance(Fresh(net, 0)["dense1.weight"].Data); math.Abs(got/want-1) > 0.05 {
			t.Errorf("%s: variance %g, want %g", init, got, want)
		}
	}
}

func TestAutoSuitsTheActivation(t *testing.T) {
	for layers, want := range map[string]string{
		"{dense: {units: 2, activation: relu}}, {dense: {units: 2}}":           "he",
		"{dense: {units: 2}}, {dropout: {rate: 0}}, silu, {dense: {units: 2}}": "he",
		"{dense: {units: 2}}, tanh, {dense: {units: 2}}":                       "lecun",
		"{dense: {units: 2}}, batchnorm, relu, {dense: {units: 2}}":            "uniform",
		"{dense: {units: 2}}, sigmoid":                                         "uniform",
	} {
		if net := parse(t, "[3]", layers, ""); initialisation(net, net.Layers[0]).Name != want {
			t.Errorf("%s: got %v, want %s", layers, initialisation(net, net.Layers[0]), want)
		}
	}
}

func TestFresh(t *testing.T) {
	net := parse(t, "[2, 4]", "{conv: {filters: 2, kernel: 2, connections: [[1], [0, 1]]}}, batchnorm", "")
	tensors := Fresh(net, 1)
	if !reflect.DeepEqual(tensors, Fresh(net, 1)) || reflect.DeepEqual(tensors, Fresh(net, 2)) {
		t.Error("the seed does not decide the weights")
	}
	filters := tensors["conv1.weight"].Data
	if filters[0] != 0 || filters[1] != 0 || slices.Contains(filters[2:], 0) {
		t.Errorf("zeros do not follow the connections: %v", filters)
	}
	for role, want := range map[string]float32{"weight": 1, "bias": 0, "running_mean": 0, "running_var": 1} {
		if got := tensors["batchnorm1."+role].Data; !slices.Equal(got, []float32{want, want}) {
			t.Errorf("batchnorm's %s is %v", role, got)
		}
	}
	if err := Check(net, tensors); err != nil {
		t.Error(err)
	}
	for value, want := range map[float32]string{1: "filter 0 has weights for channel 0", float32(math.Inf(1)): "NaN or an infinity"} {
		filters[1] = value
		if err := Check(net, tensors); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTransfer(t *testing.T) {
	const body = "{dense: {name: a, units: 5}}, {dense: {name: b, units: 4}}, "
	given := Fresh(parse(t, "[3]", body+"{dense: {name: out, units: 3}}", ""), 1)
	for _, c := range []struct {
		layers       string
		new, dropped []string
		faults       []string
	}{
		{layers: body + "{dense: {name: out, units: 3}}"},
		{layers: body + "{dense: {name: out, units: 2}}", new: []string{"out"}},
		{layers: body + "{dense: {name: c, units: 7}}, {dense: {name: d, units: 2}}", new: []string{"c", "d"}, dropped: []string{"out.bias", "out.weight"}},
		{layers: "{dense: {name: a, units: 6}}, {dense: {name: b, units: 4}}, {dense: {name: out, units: 2}}", faults: []string{"a.weight", "a.bias", "b.weight"}},
		{layers: "{dense: {name: a, units: 5}}, {dense: {name: c, units: 4}}, {dense: {name: out, units: 3}}", faults: []string{`"c.bias" is missing`, `"b.bias" belongs`}},
		{layers: "{dense: {name: other, units: 5}}", faults: []string{"other.weight", "out.weight"}},
	} {
		start, err := Transfer(parse(t, "[3]", c.layers, ""), given, 0)
		for _, fault := range c.faults {
			if err == nil || !strings.Contains(err.Error(), fault) {
				t.Errorf("%s: got %v, want %s", c.layers, err, fault)
			}
		}
		if c.faults == nil && (err != nil || !slices.Equal(start.New, c.new) || !slices.Equal(start.Dropped, c.dropped) ||
			!reflect.DeepEqual(start.Tensors["b.weight"], given["b.weight"])) {
			t.Errorf("%s: new %v, dropped %v, error %v", c.layers, start.New, start.Dropped, err)
		}
	}
}

func TestTransposedConvolutionsAndTensorsHaveTheirVariance(t *testing.T) {
	const transposed = "conv_transpose: {filters: 20, groups: 2, "
	for _, c := range []struct {
		layer, init string
		want        float64
	}{
		{transposed + "kernel: 4, stride: 2}", "uniform", 1. / (3 * 10 * 16)},
		{transposed + "kernel: 4, stride: 2}", "he", 2. / (50 * 4)},
		{transposed + "kernel: 2, stride: 3}", "lecun", 1. / 50},
		{transposed + "kernel: 3, stride: 2, dilation: 2}", "lecun", 1. / (50 * 9)},
		{"tensor: {shape: [50, 100]}", "he", 0.02 * 0.02},
	} {
		net := parse(t, "[100, 3, 3]", c.layer, "loss: mse\ntrain: {init: "+c.init+"}")
		if got := variance(Fresh(net, 0)[net.Parameters()[0].Name].Data); math.Abs(got/c.want-1) > 0.06 {
			t.Errorf("%s with %s: variance %g, want %g", c.layer, c.init, got, c.want)
		}
	}
}

func variance(values []float32) (mean float64) {
	for _, value := range values {
		mean += float64(value*value) / float64(len(values))
	}
	return mean
}
