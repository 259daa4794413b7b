package gradcheck

import (
	"slices"
	"strings"
	"testing"

	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/runtime/child/trial"
	"kiln/runtime/weights"
	"kiln/spec"
)

func network(t *testing.T, shape, layers string) *spec.Network {
	t.Helper()
	return parse(t, "input: {shape: "+shape+"}\nlayers: ["+layers+"]")
}

func check(t *testing.T, net *spec.Network, options Options) *Report {
	t.Helper()
	report, err := Check(net, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func (r *Report) row(name string) *Row {
	return r.Rows[slices.IndexFunc(r.Rows, func(row *Row) bool { return row.Name == name })]
}

func TestKinksAndTiesAreSkippedAndCounted(t *testing.T) {
	net := network(t, "[2, 4, 4]", "conv: {filters: 3, kernel: 1}, maxpool: {kernel: 2}, flatten, dense: {units: 4, activation: relu}, dense: {units: 2}")
	tensors := randomspec.Weights(net, 0)
	clear(tensors["conv1.weight"].Data[:2]) // its first channel is all ties
	clear(tensors["dense1.weight"].Data[:12])
	clear(tensors["dense1.bias"].Data[:1]) // its first unit sits at zero
	report := check(t, net, Options{Weights: tensors})
	if report.Err() != nil || report.count(Agrees) != len(report.Rows) ||
		report.row("conv1.weight").Skipped != 2 || report.row("dense1.weight").Skipped != 12 || !strings.Contains(report.String(), "15 skipped") {
		t.Errorf("%v\n%v", report, report.Err())
	}

	// With nothing to check at these weights, it must not simply pass.
	for _, tensor := range tensors {
		clear(tensor.Data)
	}
	report = check(t, net, Options{Weights: tensors})
	if first := report.row("conv1.weight"); report.Err() != nil || first.Verdict != Agrees || !first.RandomWeights {
		t.Errorf("%v\n%v", report, report.Err())
	}
}

func TestBiasBeforeBatchNormIsTrulyZero(t *testing.T) {
	net := network(t, "[2, 5, 5]", "conv: {filters: 3, kernel: 3}, batchnorm: {activation: relu}, dropout: {rate: 0.5}, flatten, dense: {units: 4}, batchnorm")
	report := check(t, net, Options{})
	if report.Err() != nil || report.row("conv1.bias").Verdict != Zero || report.row("dense1.bias").Verdict != Zero ||
		report.count(Agrees) != len(report.Rows)-2 || !strings.Contains(report.String(), "truly zero") {
		t.Errorf("%v\n%v", report, report.Err())
	}
}

// imitation stands in for kernels: the oracle with float32's noise, and then a change to its gradients.
func imitation(net *spec.Network, change func(map[string][]float32)) kernels {
	return func(job trial.Job) (*trial.Result, error) {
		batch := job.Batches[0]
		pass := oracle.Forward(net, oracle.Widen(job.Weights), oracle.Float64s(batch.Input), oracle.Options{Training: true, Noise: 3e-7})
		exact := pass.Backward(oracle.Float64s(batch.Gradient))
		gradients := map[string][]float32{trial.Input: oracle.Float32s(exact.Input)}
		for name, gradient := range exact.Parameters {
			gradients[name] = oracle.Float32s(gradient)
		}
		change(gradients)
		return &trial.Result{Batches: []trial.Outcome{{Gradients: gradients}}}, nil
	}
}

func imitate(t *testing.T, net *spec.Network, tensors weights.Tensors, change func(map[string][]float32)) *Report {
	t.Helper()
	net = trainable(net)
	report, err := compare(net, Options{Weights: tensors}, 0, imitation(net, change))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestNoFalseAlarmsOnRandomNetworks(t *testing.T) {
	for seed := range uint64(25) {
		if report := imitate(t, randomspec.Network(seed), nil, func(map[string][]float32) {}); report.Err() != nil {
			t.Errorf("%v", report)
		}
		// Some graphs have nothing to check.
		if report := imitate(t, randomspec.Graph(seed), nil, func(map[string][]float32) {}); report.count(Wrong) > 0 {
			t.Errorf("%v", report)
		}
	}
}

func TestWrongGradientsFail(t *testing.T) {
	net := network(t, "[200]", "dense: {units: 100, activation: tanh}, batchnorm: {name: norm}, dense: {units: 30}, batchnorm")
	zero := float32(0)
	for name, c := range map[string]struct {
		tensor string
		change func([]float32)
	}{
		"all zero":          {"dense1.weight", func(g []float32) { clear(g) }},
		"one of many":       {"dense1.weight", func(g []float32) { g[12345] += 0.1 }},
		"not a number":      {"norm.weight", func(g []float32) { g[7] = zero / zero }},
		"should be zero":    {"dense2.bias", func(g []float32) { g[3] = 0.01 }},
		"the input's alone": {trial.Input, slices.Reverse[[]float32]},
	} {
		report := imitate(t, net, nil, func(gradients map[string][]float32) { c.change(gradients[c.tensor]) })
		if report.count(Wrong) != 1 || report.Err() == nil || !strings.Contains(report.Err().Error(), c.tensor) {
			t.Errorf("%s:\n%v", name, report)
		}
	}
}

func TestNothingToCheckDoesNotPass(t *testing.T) {
	report := imitate(t, network(t, "[3]", "dense: {units: 2}, linear: {scale: 0}"), nil, func(map[string][]float32) {})
	if err := report.Err(); err == nil || !strings.Contains(err.Error(), "proved nothing") {
		t.Errorf("%v\n%v", report, err)
	}
}

const ported = `
inputs: {ids: {shape: [3], tokens: 7}, faint: {shape: [4], std: 1.0e+6}, x: {shape: [4, 3]}}
layers:
  - tensor: {name: table, shape: [4, 7]}
  - gather: {from: [table, ids], axis: 1}
  - add: {name: sum, from: [gather1, faint, x], activation: tanh}
  - argmax: {name: best}
  - scale: {name: side, from: x}
outputs: {best: {type: int64}, sum: {}, side: {}}
`

func parse(t *testing.T, text string) *spec.Network {
	t.Helper()
	net, err := spec.Parse("net.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func TestEachInputOfFloatsIsCheckedAtItsOwnScale(t *testing.T) {
	net := parse(t, ported)
	report := imitate(t, net, nil, func(gradients map[string][]float32) { gradients[trial.Input][net.InputSize()+3] *= 2 })
	if len(report.Rows) != 5 || report.count(Agrees) != 4 || report.row("input faint").Verdict != Wrong {
		t.Errorf("%v", report)
	}
	if report := imitate(t, parse(t, ported+"loss: mse"), nil, func(map[string][]float32) {}); report.Err() != nil || report.row("side.weight").Verdict != Unchecked {
		t.Errorf("with a loss, only its output counts:\n%v", report)
	}
}

func TestAFaultIsNamedBehindAnyOutput(t *testing.T) {
	net := parse(t, ported)
	if report := check(t, net, Options{}); report.Err() != nil || report.count(Agrees) != len(report.Rows) {
		t.Errorf("%v", report)
	}
	if report := check(t, net, Options{Fault: "side"}); report.Culprit == nil || report.Culprit.Name != "side" {
		t.Errorf("blamed %v\n%v", report.Culprit, report)
	}
}
