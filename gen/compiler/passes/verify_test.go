package passes_test

import (
	"slices"
	"strings"
	"testing"

	"kiln/gen/compiler/passes"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

func TestVerifierFindsPlantedFaults(t *testing.T) {
	stored := func(p *plan.Program, layer string) *plan.Tensor { return forward(p, layer)[0].Writes()[0] }
	lastInParts := func(p *plan.Program) *plan.Stage { return p.Phases[len(p.Phases)-1].Stages[0] }
	for want, plant := range map[string]func(*plan.Program){
		"before it is written": func(p *plan.Program) { slices.Reverse(p.Ops) },
		"wrong kind of phase":  func(p *plan.Program) { forward(p, "a")[0].BySample = false },
		"in order":             func(p *plan.Program) { p.Phases = p.Phases[1:] },
		"needs a barrier": func(p *plan.Program) {
			stage := lastInParts(p)
			stage.Ops = append(stage.Ops, stage.Ops[0])
		},
		"from every shard": func(p *plan.Program) {
			op := forward(p, "a")[0]
			op.Stores = append(op.Stores, plan.Write{To: p.Bindings[0].Tensor, Value: op.Stores[0].Value})
		},
		"outside its memory": func(p *plan.Program) { p.WorkerWords /= 2 },
		"outside its scope":  func(p *plan.Program) { stored(p, "a").Scope = engine.Chunk },
		`"a.weight" while`:   func(p *plan.Program) { p.Bindings[1].Tensor.Offset = p.Bindings[0].Tensor.Offset + 1 },
		"both are alive": func(p *plan.Program) {
			op := forward(p, "a")[0]
			input, output := op.Inputs[0], op.Writes()[0]
			output.Scope, output.Offset = input.Scope, input.Offset
		},
	} {
		p := planLayers(t, plan.Train, conv, "batchnorm: {activation: relu}")
		plant(p)
		if err := passes.Verify(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDumpShowsExpressionsAndLayouts(t *testing.T) {
	dump := planLayers(t, plan.Predict, "conv: {name: a, filters: 8, kernel: 1, activation: relu}", "add: {from: [a, a]}").String()
	for _, want := range []string{
		`var t2 "a.weight" 1x1x8x8 panels, kept, at Weights+`, "result = Conv(t1{Nx8x8x8 NCHW by ",
		"x1 := Max(0, Add(result, t3))\n", "t4 = Add(x1, x1)\n",
	} {
		if !strings.Contains(dump, want) {
			t.Errorf("want %q in\n%s", want, dump)
		}
	}
}
