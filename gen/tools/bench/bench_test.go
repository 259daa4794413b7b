package bench

import (
	"strings"
	"testing"
	"time"

	"kiln/asm/target"
	"kiln/gen/compiler"
	"kiln/gen/parameters"
	timing "kiln/runtime/child/bench"
	"kiln/runtime/weights"
	"kiln/spec"
)

// run gives timings of which only the counts of work can be checked, since times vary.
func run(t *testing.T, source string) *Result {
	t.Helper()
	network, err := spec.Parse("net.yaml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	file := &weights.File{Tensors: parameters.Fresh(network, 1)}
	result, err := Run(network, file, target.Generic, compiler.Options{}, Options{Window: time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAScanKeepsTheMultipliersBusy(t *testing.T) {
	const steps, units = 5, 16
	multiplies := 0
	for _, step := range run(t, "input: {shape: [3, 5]}\nlayers: [rnn: {units: 16}]").Latency.Steps {
		multiplies += step.Multiplies
	}
	if least := steps * units * units; multiplies < least {
		t.Errorf("it counts %d multiplies, but the state alone takes %d", multiplies, least)
	}
}

func TestWorkOfADenseLayer(t *testing.T) {
	const inputs, units, batch = 256, 128, 8
	result := run(t, `
input: {shape: [256]}
layers: [dense: {units: 128, bias: false}]
loss: mse
train: {optimizer: sgd, lr: 0.1, batch: 8, epochs: 1}`)
	const weightBytes = 4 * inputs * units
	for _, c := range []struct {
		name  string
		steps []timing.StepTiming
		step  string
		bytes float64
	}{
		{"latency", result.Latency.Steps, "dense", weightBytes},
		{"training", result.Training.Steps, "weight gradient", 2 * weightBytes / batch},
	} {
		operations, bytes := 0, 0.0
		for _, step := range c.steps {
			if strings.HasPrefix(step.What, c.step) {
				operations, bytes = operations+step.Operations, bytes+step.Bytes
			}
		}
		if operations != 2*inputs*units || bytes != c.bytes {
			t.Errorf("%s: %s has %d operations and %g bytes, want %d and %g", c.name, c.step, operations, bytes, 2*inputs*units, c.bytes)
		}
	}
	if table := result.Table(); !strings.Contains(table, "0.25 MiB") {
		t.Errorf("the table has no bandwidths:\n%s", table)
	}
}
