package main

import (
	"strings"
	"testing"

	"kiln/gen/emit/toolchain"
)

// blind gives 0 for every pixel, whatever the layers before its last do.
const blind = `input: {shape: [3, 12, 12]}
layers:
  - conv: {name: stem, filters: 8, kernel: 3, padding: 1, activation: relu}
  - global_avgpool
  - dense: {name: gate, units: 8, activation: hardsigmoid}
  - mul: {from: [stem, gate]}
  - maxpool: {kernel: 2}
  - conv: {name: last, filters: 4, kernel: 1}
  - depth_to_space: {block: 2, activation: sigmoid}
`

const brokenKernels = `package blind

import (
	"slices"
	"testing"

	"app/blind/internal/runtime/engine"
	"app/blind/internal/runtime/model"
	"app/blind/internal/runtime/weights"
)

func TestEachBrokenKernelFails(t *testing.T) {
	m, _ := New()
	dst := make([]float32, OutputSize)
	if err := m.Forward(dst, make([]float32, InputSize)); err != nil || slices.Max(dst) > 1e-9 {
		t.Fatalf("the sigmoid is not saturated: %v, %v", dst, err)
	}
	file, _ := weights.Decode(embeddedWeights)
	for _, program := range network.Programs {
		for _, stage := range program.Phases[0].Stages {
			for i, step := range stage.Steps {
				stage.Steps[i].Run = func(*engine.Frame, int) {}
				outcomes, _ := model.SelfTest(network, file, knownAnswers)
				for _, outcome := range outcomes {
					if (outcome.Err != nil) != (outcome.ISA == program.ISA) {
						t.Errorf("without %s's %s, %s gives %v", program.ISA, step.Layer, outcome.ISA, outcome.Err)
					}
				}
				stage.Steps[i] = step
			}
		}
	}
}
`

func TestAGeneratedPackageCatchesFaultsBehindASaturatedSigmoid(t *testing.T) {
	pins := toolchain.Pins()
	w := newWorkspace(t, map[string]string{
		"go.mod": strings.Replace(string(pins["go.mod"]), "module kiln", "module app", 1), "go.sum": string(pins["go.sum"]),
		"blind.yaml": blind,
	})
	w.writeFresh("blind.yaml", "fresh")
	w.run("kiln weights set blind.yaml --weights fresh last.bias=[-90,-90,-90,-90] -o saturated")
	w.run("kiln gen blind.yaml --weights saturated --no-decoders -o blind")
	w.write("blind/broken_test.go", brokenKernels)
	w.run("go test -vet=off ./blind")

	w.write("blind/embedded.safetensors", w.read("fresh"))
	if output, _, err := w.try("go test -vet=off -run KnownAnswers ./blind"); err == nil || !strings.Contains(output, "damaged") {
		t.Errorf("with other weights: %v\n%s", err, output)
	}
}
