package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/gen/compiler"
	"kiln/runtime/child/trial"
	"kiln/spec"
)

// These are faults that users of other tools have met. The spec package tests the kernel that
// does not fit, gradcheck its own cases, and runtime/child/train the loss of extreme logits.

func small(t *testing.T, name, shape, layers string) *spec.Network {
	t.Helper()
	return parse(t, name, fmt.Sprintf("input: {shape: %s}\nlayers: [%s]\nloss: mse\ntrain: {optimizer: sgd, lr: 0.1, batch: 4}", shape, layers))
}

func ones(count int) []float32 { return slices.Repeat([]float32{1}, count) }

// exactly checks one sample's outputs, and the input's gradient when every output's is 1.
func exactly(input []float32, output, gradient []float64) func(*testing.T, kernels) {
	return func(t *testing.T, k kernels) {
		job := trial.Job{Mode: trial.Predict, Batches: []trial.Batch{{Input: input, Gradient: ones(len(output))}}}
		expect(t, "output", k.run(t, job).Batches[0].Output, output, 1e-6)
		job.Mode = trial.Gradients
		expect(t, "gradient", k.run(t, job).Batches[0].Gradients[trial.Input], gradient, 1e-6)
	}
}

func TestKnownTraps(t *testing.T) {
	checkAll(t, []subject{
		{
			small(t, "no window of padding alone", "[1, 5]", "maxpool: {kernel: 2, stride: 2, padding: 1, ceil: true}"),
			exactly([]float32{-1, -2, -3, -5, -4}, []float64{-1, -2, -4}, []float64{1, 1, 0, 0, 1}),
		},
		{
			small(t, "overhang is not counted", "[1, 4]", "avgpool: {kernel: 3, stride: 2, padding: 1, ceil: true}"),
			exactly([]float32{3, 6, 9, 12}, []float64{3, 9, 6}, []float64{1. / 3, 2. / 3, 1. / 3, 1./3 + 1./2}),
		},
		{
			small(t, "one maximum of several windows", "[1, 3, 3]", "maxpool: {kernel: 2, stride: 1}"),
			exactly([]float32{1, 2, 3, 4, 9, 5, 6, 7, 8}, []float64{9, 9, 9, 9}, []float64{0, 0, 0, 0, 4, 0, 0, 0, 0}),
		},
		{
			small(t, "ties go to the first", "[1, 2, 2]", "maxpool: {name: a, kernel: 2}, global_maxpool: {name: b, from: input}, flatten: {from: a}, add: {from: [flatten1, b]}"),
			exactly([]float32{1, 2, 2, 2}, []float64{4}, []float64{0, 2, 0, 0}),
		},
		{
			small(t, "relu at zero", "[3]", "relu"),
			exactly([]float32{-1, 0, 1}, []float64{0, 0, 1}, []float64{0, 0, 1}),
		},
		{
			small(t, "extreme logits", "[3]", "log_softmax"),
			exactly([]float32{-431, 279, 427}, []float64{-858, -148, 0}, []float64{1, 1, -2}),
		},
		{small(t, "unreached cells", "[1, 32, 32]", "conv: {filters: 3, kernel: 5, stride: 2}"), checkUnreachedCells},
		{small(t, "one sample left over", "[3]", "dense: {units: 5}, batchnorm, dense: {units: 2}"), checkLeftoverSample},
		{small(t, "batchnorm beside another reader", "[2, 5, 5]", "conv: {filters: 3, kernel: 3}, batchnorm, concat: {from: [conv1, batchnorm1]}"), checkProperties},
		{small(t, "any printable name", "[2]", awkwardNames), checkProperties},
		{small(t, "dropout", "[4000]", "dropout: {rate: 0.25}"), checkDropout},
		{everyActivation(t), checkActivations},
	})
}

const awkwardNames = `dense: {name: "*/ \"a\" \\ ` + "`" + ` %s {{.}}", units: 2}, dense: {name: func, units: 2}, dense: {name: "a.b", units: 2},
  dense: {name: "a_b", units: 2}, dense: {name: "A b", units: 2}, batchnorm: {name: "名前 \uFEFF\u2028·"}, dropout: {name: "0", rate: 0.5}, relu: {name: "go:build \\"}`

func checkUnreachedCells(t *testing.T, k kernels) {
	batch := trial.Batch{Input: k.inputs(1, 0), Gradient: ones(3 * 14 * 14)}
	gradient := k.gradients(t, randomspec.Weights(k.net, 0), []trial.Batch{batch}, 0)[0].Gradients[trial.Input]
	if len(gradient) != 32*32 {
		t.Fatalf("the gradient has %d values", len(gradient))
	}
	for i, g := range gradient {
		if unreached := i/32 == 31 || i%32 == 31; unreached != (g == 0) {
			t.Fatalf("the gradient at row %d, column %d is %g", i/32, i%32, g)
		}
	}
}

func checkLeftoverSample(t *testing.T, k kernels) {
	before := randomspec.Weights(k.net, 0)
	after := k.run(t, trial.Job{Mode: trial.Train, Weights: before, Rate: 0.1, Batches: []trial.Batch{{Input: k.inputs(1, 0), Gradient: ones(2)}}}).Weights
	for _, p := range k.net.Parameters() {
		if moved := !slices.Equal(before[p.Name].Data, after[p.Name].Data); moved != p.Trainable || !after[p.Name].Finite() {
			t.Errorf("%s went from %v to %v", p.Name, before[p.Name].Data, after[p.Name].Data)
		}
	}
}

// checkDropout holds that masks drop the right share, independently, and differ by sample, step and seed.
func checkDropout(t *testing.T, k kernels) {
	const size = 4000
	batch := trial.Batch{Input: ones(2 * size), Gradient: ones(2 * size)}
	steps, reseeded := k.gradients(t, nil, []trial.Batch{batch, batch}, 0), k.gradients(t, nil, []trial.Batch{batch}, 1)
	first := steps[0].Output[:size]
	for name, other := range map[string][]float32{
		"the next value": steps[0].Output[1:], "the value a vector on": steps[0].Output[16:],
		"the next sample": steps[0].Output[size:], "the next step": steps[1].Output, "another seed": reseeded[0].Output,
	} {
		var dropped, both float64
		for i, factor := range first {
			if factor != 0 && math.Abs(float64(factor)-4./3) > 1e-6 {
				t.Fatalf("a value was multiplied by %g", factor)
			}
			if other[i] == 0 {
				dropped++
			}
			if other[i] == 0 && factor == 0 {
				both++
			}
		}
		if math.Abs(dropped/size-0.25) > 0.03 || math.Abs(both/size-0.25*0.25) > 0.02 {
			t.Errorf("%s drops %g of %d, %g of them with the first", name, dropped, size, both)
		}
	}
	expect(t, "the prediction", k.run(t, trial.Job{Mode: trial.Predict, Batches: []trial.Batch{batch}}).Batches[0].Output, oracle.Float64s(batch.Input), 0)
}

// everyActivation gives one output for each activation of a single input.
func everyActivation(t *testing.T) *spec.Network {
	t.Helper()
	var layers, names []string
	for _, a := range spec.Activations() {
		layers, names = append(layers, a.Name+": {from: input}"), append(names, a.Name+"1")
	}
	return parse(t, "every activation", fmt.Sprintf("input: {shape: [1]}\nlayers: [%s, concat: {from: [%s]}]", strings.Join(layers, ", "), strings.Join(names, ", ")))
}

func checkActivations(t *testing.T, k kernels) {
	inputs := []float32{float32(math.NaN()), -90, 90, -1e4, 1e4, -1e30, 1e30, -20, 20, 1e-4, -1e-4}
	for i := -64; i <= 64; i++ {
		inputs = append(inputs, float32(i)/8)
	}
	activations := spec.Activations()
	got := k.run(t, trial.Job{Mode: trial.Predict, Batches: []trial.Batch{{Input: inputs}}}).Batches[0].Output
	for j, a := range activations {
		for i, x := range inputs {
			want := float64(float32(oracle.Activate(a, float64(x))))
			allowed := 2e-6 * max(1, peak([]float64{want}))
			if err := near(fmt.Sprintf("%s(%g)", a.Name, x), []float64{float64(got[i*len(activations)+j])}, []float64{want}, allowed); err != nil {
				t.Error(err)
				break
			}
		}
	}
}

func TestTrainingThroughStepIsRefused(t *testing.T) {
	net := small(t, "step", "[2]", "dense: {name: gate, units: 1, activation: step}")
	if _, err := compiler.Sources(net, compiler.Options{Mode: compiler.Train, Package: "p", Engine: "e"}); err == nil || !strings.Contains(err.Error(), "step") {
		t.Errorf("got %v", err)
	}
}
