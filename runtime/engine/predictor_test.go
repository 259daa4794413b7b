package engine

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"kiln/runtime/weights"
)

func vector(name string, role Role, offset, size int) Binding {
	return Binding{Name: name, Role: role, Shape: []int{size}, Offset: offset, Lanes: 1, Panel: 1, Inner: [3]Axis{{Size: 1}, {Size: 1}, {Size: 1}}}
}

func tensor(values ...float32) weights.Tensor {
	return weights.Tensor{Shape: []int{len(values)}, Data: values}
}

// bySample makes a step that reaches each sample's words as generated code does.
func bySample(parts int, body func(word func(scope Scope, offset, stride int) *float32, part int)) Step {
	return Step{Parts: parts, Run: func(f *Frame, part int) {
		for i := range f.Samples {
			body(func(scope Scope, offset, stride int) *float32 { return f.At(scope, offset+i*stride, stride) }, part)
		}
	}}
}

// weighing adds 2*w[0]*x[0] + 2*w[1]*x[1] to its output, by way of every scope that prediction has.
// Since it adds, a step that runs twice shows.
func weighing(cycles int) *Program {
	const samples, doubled, products, sums = 5, 2, 0, 10
	type word = func(Scope, int, int) *float32
	return &Program{
		ISA: "generic", InputSize: 2, OutputSize: 1, Samples: samples, Cycles: cycles, WeightWords: 4, WorkerWords: 12, ScratchWords: 1,
		Bindings: []Binding{vector("w", Parameter, 0, 2)},
		Setup:    []Step{{Parts: 2, Run: func(f *Frame, part int) { *f.At(Weights, doubled+part, 0) = 2 * *f.At(Weights, part, 0) }}},
		Phases: []Phase{{Shard: samples, Stages: []Stage{
			{Chunk: 3, Steps: []Step{bySample(2, func(at word, part int) {
				*at(Scratch, 0, 0) = *at(Source, part, 2)
				*at(Shard, products+part, 2) = *at(Scratch, 0, 0) * *at(Weights, doubled+part, 0)
			})}},
			{Chunk: 2, Steps: []Step{
				bySample(1, func(at word, _ int) { *at(Chunk, sums, 1) = *at(Shard, products, 2) + *at(Shard, products+1, 2) }),
				bySample(1, func(at word, _ int) { *at(Destination, 0, 1) += *at(Chunk, sums, 1) }),
			}},
		}}},
	}
}

func newWeighing(t *testing.T, cycles, threads int) *Predictor {
	t.Helper()
	return newPredictor(t, weighing(cycles), threads)
}

func newPredictor(t testing.TB, program *Program, threads int) *Predictor {
	t.Helper()
	p, err := NewPredictor([]*Program{program}, weights.Tensors{"w": tensor(1, 3)}, Options{Threads: threads, ISA: "generic"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func checkWeighing(p *Predictor, samples, salt int) error {
	var src, want []float32
	for i := range samples {
		src, want = append(src, float32(i), float32(salt)), append(want, float32(2*i+6*salt))
	}
	dst := make([]float32, samples)
	if err := p.Forward(dst, src); err != nil || slices.Equal(dst, want) {
		return err
	}
	return fmt.Errorf("got %v, want %v", dst, want)
}

// sampleCosts lead to each way of running: alone, sharing the samples, and sharing each step.
var sampleCosts = []int{1, shareCycles, 100 * CooperateCycles}

func TestForwardFromOneCallerAndFromMany(t *testing.T) {
	onEachTeamSize(t, func(t *testing.T, threads int) {
		for _, cycles := range sampleCosts {
			p := newWeighing(t, cycles, threads)
			for _, callers := range []int{1, 9} {
				var group sync.WaitGroup
				for caller := range callers {
					group.Go(func() {
						for round, samples := range slices.Repeat([]int{0, 1, 2, 3, 4, 5, 6, 11, 36, 333}, 10) {
							if err := checkWeighing(p, samples, 100*caller+round); err != nil {
								t.Errorf("%d cycles, %d callers: %v", cycles, callers, err)
								return
							}
						}
					})
				}
				group.Wait()
			}
		}
	})
}

func TestForwardAllocatesNothingOnceWarm(t *testing.T) {
	onEachTeamSize(t, func(t *testing.T, threads int) {
		for _, cycles := range sampleCosts {
			program := weighing(cycles)
			for _, stage := range program.Phases[0].Stages {
				for i := range stage.Steps {
					stage.Steps[i].Run = func(*Frame, int) {} // bySample allocates
				}
			}
			p, err := NewPredictor([]*Program{program}, weights.Tensors{"w": tensor(1, 3)}, Options{Threads: threads, ISA: "generic"})
			for _, samples := range []int{1, 64} {
				dst, src := make([]float32, samples), make([]float32, 2*samples)
				if n := testing.AllocsPerRun(500, func() { err = p.Forward(dst, src) }); n > 0 || err != nil {
					t.Errorf("%d cycles, %d samples: %v allocations, error %v", cycles, samples, n, err)
				}
			}
		}
	})
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got error %v, want one with %q", err, text)
		}
	}
}

func TestForwardRefusesWrongLengths(t *testing.T) {
	p := newWeighing(t, 1, 1)
	for _, c := range []struct {
		dst, src int
		want     string
	}{{1, 3, "src has 3"}, {0, 1, "src has 1"}, {1, 4, "dst has 1"}, {3, 4, "dst has 3"}, {1, 0, "dst has 1"}, {0, 2, "dst has 0"}} {
		dst := make([]float32, c.dst)
		wantError(t, p.Forward(dst, slices.Repeat([]float32{1}, c.src)), c.want)
		if !slices.Equal(dst, make([]float32, c.dst)) {
			t.Errorf("a refused call wrote %v", dst)
		}
	}
}

func TestLoadReplacesTheWeightsOrLeavesThem(t *testing.T) {
	p := newWeighing(t, 1, 1)
	wantError(t, p.Load(weights.Tensors{"w": tensor(1, 2, 3)}), "w")
	wantError(t, p.Load(weights.Tensors{"w": tensor(5, 5), "stray": tensor(1)}), "stray")
	if err := checkWeighing(p, 3, 1); err != nil {
		t.Errorf("after refused weights: %v", err)
	}
	if err := p.Load(weights.Tensors{"w": tensor(5, 7)}); err != nil {
		t.Fatal(err)
	}
	dst := []float32{0}
	if err := p.Forward(dst, []float32{1, 10}); err != nil || dst[0] != 150 {
		t.Errorf("got %v and %v, want 150", dst, err)
	}
}
