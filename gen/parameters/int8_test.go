package parameters

import (
	"math"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/weights"
)

func TestQuantisedWeightsSurviveTheirFile(t *testing.T) {
	net := parse(t, "[3]", "{dense: {name: a.b, units: 3}}, {dense: {units: 2}}", "")
	tensors := Fresh(net, 0)
	original := []float32{1, -0.5, 0.26, 0, 0, 1e-40, -3e38, 1e38, 0}
	copy(tensors["a.b.weight"].Data, original)
	Quantise(tensors, net.Layers[0], 0.25)
	file, err := weights.Decode((&weights.File{Tensors: tensors}).Encode())
	if err == nil {
		_, err = fit(net, file, "w")
	}
	if err != nil || !net.Layers[0].Int8 || net.Layers[1].Int8 {
		t.Fatalf("the first layer alone should be marked: %v", err)
	}
	if got := file.Tensors["a.b.weight"]; !got.Int8 || !slices.Equal(got.Data, []float32{127, -64, 33, 0, 0, 0, -127, 42, 0}) {
		t.Errorf("the steps are %v", got)
	}
	if !dequantise(file.Tensors) || dequantise(file.Tensors) {
		t.Error("dequantising should change the tensors, once")
	}
	if _, err := fit(net, file, "w"); err != nil || net.Layers[0].Int8 {
		t.Fatalf("no layer should be marked: %v", err)
	}
	for i, got := range file.Tensors["a.b.weight"].Data {
		if step := tensors["a.b.weight_scale"].Data[i/3]; math.Abs(float64(got-original[i])) > 0.501*float64(step) {
			t.Errorf("%g came back as %g", original[i], got)
		}
	}
}

func TestUnusableQuantisedWeightsAreRefused(t *testing.T) {
	for want, damage := range map[string]func(weights.Tensors){
		"whole number from -127 to 127, not 0.5":  func(w weights.Tensors) { w["a.weight"].Data[0] = 0.5 },
		"whole number from -127 to 127, not -128": func(w weights.Tensors) { w["a.weight"].Data[0] = -128 },
		`"a.input_scale": a scale must be`:        func(w weights.Tensors) { w["a.input_scale"].Data[0] = 0 },
		`"a.weight_scale": a scale must be`:       func(w weights.Tensors) { w["a.weight_scale"].Data[1] = -1 },
		`"a.input_scale" is missing`:              func(w weights.Tensors) { delete(w, "a.input_scale") },
		`"b.weight_scale" belongs to no layer`:    func(w weights.Tensors) { w["b.weight_scale"] = w["a.weight_scale"] },
	} {
		net := parse(t, "[3]", "{dense: {name: a, units: 2}}, {batchnorm: {name: b}}", "")
		tensors := Fresh(net, 0)
		Quantise(tensors, net.Layers[0], 1)
		damage(tensors)
		if _, err := fit(net, &weights.File{Tensors: tensors}, "w"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEverySizeReadsQuantisedWeightsAsSuch(t *testing.T) {
	net := parse(t, "{per_size: [[2, 3], [2, 5]]}", "conv: {filters: 2, kernel: 1}", "")
	tensors := Fresh(net, 0)
	Quantise(tensors, net.Layers[0], 1)
	if Mark(net, tensors); !net.Layers[0].Int8 || !net.OtherSizes[0].Layers[0].Int8 {
		t.Error("a size would take whole steps for weights")
	}
}
