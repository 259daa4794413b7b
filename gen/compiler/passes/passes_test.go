package passes_test

import (
	"slices"
	"strings"
	"testing"

	"kiln/asm/target"
	"kiln/gen/compiler"
	"kiln/gen/compiler/plan"
	"kiln/spec"
)

func planned(t *testing.T, net *spec.Network, set target.Set, mode plan.Mode) *plan.Program {
	t.Helper()
	p, err := compiler.Plan(net, set, compiler.Options{Mode: mode})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// planLayers plans some layers, between a small image and a dense layer named head.
func planLayers(t *testing.T, mode plan.Mode, layers ...string) *plan.Program {
	t.Helper()
	net, err := spec.Parse("test.yaml", []byte("input: {shape: [8, 8, 8]}\nlayers: ["+strings.Join(layers, ", ")+
		", flatten, dense: {name: head, units: 3}]\nloss: mse\ntrain: {optimizer: adam, lr: 0.1, batch: 8, epochs: 1}"))
	if err != nil {
		t.Fatal(err)
	}
	return planned(t, net, target.AVX2, mode)
}

func worksFor(op *plan.Op, layer string) bool {
	return slices.ContainsFunc(op.Layers, func(l *spec.Layer) bool { return l.Name == layer })
}

// forward lists what a layer does to the samples on the way forward.
func forward(p *plan.Program, layer string) []*plan.Op {
	return slices.DeleteFunc(slices.Clone(p.Ops), func(op *plan.Op) bool {
		return op.Direction != plan.Forward || op.Space[0] != 0 || !worksFor(op, layer)
	})
}

const conv = "conv: {name: a, filters: 8, kernel: 3, padding: 1}"

func TestFusion(t *testing.T) {
	for _, c := range []struct {
		name   string
		mode   plan.Mode
		layers []string
		fused  bool // b has no kernel but a's
	}{
		{"an activation", plan.Train, []string{conv, "gelu: {name: b}"}, true},
		{"a residual", plan.Train, []string{conv, "add: {name: b, from: [a, input], activation: relu}"}, true},
		{"batchnorm in prediction", plan.Predict, []string{conv, "batchnorm: {name: b, activation: relu}"}, true},
		{"an activation after a pool", plan.Predict, []string{"maxpool: {name: a, kernel: 2}", "tanh: {name: b}"}, true},
		{"batchnorm in training, which needs the whole batch first", plan.Train, []string{conv, "batchnorm: {name: b}"}, false},
		{"softmax, which needs every channel first", plan.Predict, []string{"flatten", "dense: {name: a, units: 99}", "softmax: {name: b}"}, false},
		{"a gate, which needs every position first", plan.Predict, []string{conv, "global_avgpool: {name: mean}", "mul: {name: b, from: [a, mean]}"}, false},
		{"a sum with a later branch", plan.Predict, []string{conv, "conv: {name: c, filters: 8, kernel: 1}", "add: {name: b, from: [a, c]}"}, false},
	} {
		p := planLayers(t, c.mode, c.layers...)
		a, b := forward(p, "a"), forward(p, "b")
		if fused := !slices.ContainsFunc(b, func(op *plan.Op) bool { return op != a[0] }); len(a) != 1 || fused != c.fused {
			t.Errorf("%s: want fused=%v, and one kernel for a, in\n%v", c.name, c.fused, p)
		}
	}
}

func TestFusedValuesAreNotStored(t *testing.T) {
	p := planLayers(t, plan.Predict, conv, "batchnorm: {activation: relu}", "scale: {activation: tanh}")
	if ops := forward(p, "a"); len(ops) != 1 || len(ops[0].Stores) != 1 {
		t.Errorf("want one store, in\n%v", p)
	}
}

// A cell's gradient is whole only after the last window that holds it, unless it is gathered from them all.
func TestOnlyAPoolThatMeetsEachCellOnceFusesItsGradient(t *testing.T) {
	for pool, want := range map[string]bool{
		"avgpool: {kernel: 2}": true, "avgpool: {kernel: 2, stride: 1}": false,
		"maxpool: {kernel: 2, stride: 1}": true, "maxpool: {kernel: 6, stride: 1}": false,
	} {
		p := planLayers(t, plan.Train, "conv: {name: a, filters: 8, kernel: 1, activation: tanh}", pool)
		i := slices.IndexFunc(p.Ops, func(op *plan.Op) bool { return strings.HasSuffix(op.Family(), "PoolGradient") })
		if i < 0 || worksFor(p.Ops[i], "a") != want {
			t.Errorf("%s: want fused=%v in\n%v", pool, want, p)
		}
	}
}

func TestPredictionWorksOnWeightsOnlyWhenTheyAreLoaded(t *testing.T) {
	p := planLayers(t, plan.Predict, "conv: {filters: 64, kernel: 3, padding: 1}", "batchnorm", "conv: {filters: 64, kernel: 3, padding: 1}")
	if len(p.Setup) == 0 || slices.ContainsFunc(p.Ops, func(op *plan.Op) bool { return !op.Sampled() }) {
		t.Errorf("weights are worked on at every run:\n%v", p)
	}
}

func TestFrozenLayersGetNoGradients(t *testing.T) {
	p := planLayers(t, plan.Train,
		"conv: {name: first, filters: 8, kernel: 3, frozen: true}", "batchnorm: {name: norm, activation: relu, frozen: true}",
		conv, "conv: {name: middle, filters: 8, kernel: 3, frozen: true}")
	for _, c := range []struct {
		layer, what string
		want        bool
	}{
		{"first", "gradient", false}, {"norm", "gradient", false}, {"norm", "delta", false},
		{"a", "weight gradient", true}, {"a", "input gradient", false},
		{"middle", "weight gradient", false}, {"middle", "input gradient", true},
		{"head", "weight gradient", true},
	} {
		if slices.ContainsFunc(p.Ops, func(op *plan.Op) bool { return op.Layer() == c.layer && strings.Contains(op.What[0], c.what) }) != c.want {
			t.Errorf("%+v in\n%v", c, p)
		}
	}
	for _, b := range p.Bindings {
		layer, _, _ := strings.Cut(b.Name, ".")
		written := slices.ContainsFunc(p.Ops, func(op *plan.Op) bool { return slices.Contains(op.Writes(), b.Tensor) })
		if written != (layer == "a" || layer == "head") {
			t.Errorf("%s: written=%v", b.Name, written)
		}
	}
}
