package conformance

import (
	"reflect"
	"slices"
	"testing"

	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/gen/check/randomspec"
	"kiln/gen/compiler"
	"kiln/gen/compiler/plan"
	"kiln/runtime/child/trial"
)

// Many cores run other kernels than one does, and take other numbers of samples together.
func TestCoresDoNotChangeAPrediction(t *testing.T) {
	t.Setenv("KILN_TUNING", "zen")
	var subjects []subject
	for _, c := range []struct {
		name, shape, layers string
		counts              []int
	}{
		{"winograd", "[64, 22, 40]", "relu, conv: {filters: 80, kernel: 3, padding: 1}, conv: {filters: 96, kernel: 3, stride: 2}", []int{1}},
		{"fast inner product", "[256, 13, 14]", "maxpool: {kernel: 1}, conv: {filters: 320, kernel: 1}", []int{1, 3}},
		{"raw weights", "[512, 7, 7]", "relu, conv: {filters: 512, kernel: 3, padding: 1}", []int{1, 8}},
	} {
		net := small(t, c.name, c.shape, c.layers)
		net.Train = nil
		program, err := compiler.Plan(net, target.AVX512.Tuned("zen"), compiler.Options{})
		if err != nil || !slices.ContainsFunc(program.Ops, hasManyParts) {
			t.Fatalf("%s has no kernel for many cores: %v\n%v", c.name, err, program)
		}
		subjects = append(subjects, subject{net, func(t *testing.T, k kernels) { k.checkAnyThreads(t, c.counts) }})
	}
	if sets := slices.DeleteFunc(kernelSets(), func(isa string) bool { return isa == "generic" }); len(sets) > 0 {
		checkWith(t, subjects, compiler.Options{ISAs: sets, Here: true})
	}
}

func hasManyParts(op *plan.Op) bool {
	return op.Fine != nil && kernel.Parts(target.AVX512, op.Describe(target.AVX512), op.Fine.Schedule) >= 12
}

func (k kernels) checkAnyThreads(t *testing.T, counts []int) {
	job := trial.Job{Mode: trial.Predict, Weights: randomspec.Weights(k.net, 0)}
	for _, count := range counts {
		job.Batches = append(job.Batches, trial.Batch{Input: k.inputs(count, 0)})
	}
	job.Options.Threads = 1
	want := k.run(t, job)
	for _, job.Options.Threads = range []int{2, 16} {
		if !reflect.DeepEqual(k.run(t, job), want) {
			t.Errorf("%d threads give other outputs than 1", job.Options.Threads)
		}
	}
}

// A large batch has many slots for each sum, and its steps in Go have parts.
func TestLargeBatch(t *testing.T) {
	const train = "\nloss: mse\ntrain: {optimizer: sgd, lr: 0.01, batch: 256}"
	var subjects []subject
	for _, c := range []struct{ name, source, inParts string }{
		{"statistics", "input: {shape: [34, 8, 8]}\nlayers: [linear: {shift: 30}, batchnorm, conv: {filters: 3, kernel: 1}, global_avgpool]", "Moments"},
		{"embedding", "input: {shape: [64], tokens: 50}\nlayers: [embedding: {size: 33}, global_avgpool]", "LookUpGradient"},
	} {
		net := parse(t, c.name, c.source+train)
		program, err := compiler.Plan(net, target.AVX512, compiler.Options{Mode: compiler.Train})
		inParts := func(op *plan.Op) bool { return op.Host != nil && op.Host.Method == c.inParts && op.Host.Parts > 1 }
		if err != nil || !slices.ContainsFunc(program.Ops, inParts) {
			t.Fatalf("%s has no %s in parts: %v", c.name, c.inParts, err)
		}
		subjects = append(subjects, subject{net, func(t *testing.T, k kernels) { onSomeDraw(t, k.trainingFaults) }})
	}
	sets := kernelSets()
	checkWith(t, subjects, compiler.Options{ISAs: sets[len(sets)-1:], Here: true})
}
