package engine

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"kiln/runtime/weights"
)

// learning trains y = w*x by gradient descent, and sums the gradients in a moment. Its layer
// "scale" and the loss run in shards, each of which sums in a slot of its own.
func learning() *Program {
	const (
		samples, shard, slots          = 37, 3, 13
		w, moment, settings, firstSlot = 0, 1, 2, 2 + SettingCount
	)
	value := func(scope Scope, offset int) View {
		return View{Scope: scope, Offset: offset, Size: [3]int{1, 1, 1}, Stride: [4]int{1, 1, 1, 1}}
	}
	x, y, delta := value(Whole, 0), value(Shard, 0), value(Chunk, shard)
	return &Program{
		ISA: "generic", InputSize: 1, OutputSize: 1, Samples: samples,
		WeightWords: firstSlot + slots, WholeWords: samples, WorkerWords: shard + 2, Settings: settings,
		Bindings: []Binding{vector("w", Parameter, w, 1), vector("w moment", Moment, moment, 1)},
		Taps:     map[string]View{"x": x},
		Phases: []Phase{
			{Shard: shard, Cycles: heavy, Stages: []Stage{
				{Chunk: 1, Steps: []Step{
					{Parts: 1, Run: func(f *Frame, _ int) { f.Input(x) }},
					{Layer: "scale", Result: y, Parts: 1, Run: func(f *Frame, _ int) { *f.At(Shard, 0, 1) = *f.At(Weights, w, 0) * *f.At(Whole, 0, 1) }},
				}},
				{Chunk: 2, Steps: []Step{{Parts: 1, Run: func(f *Frame, _ int) {
					f.Loss(y, delta)
					for i := range f.Samples {
						*f.At(Slot, firstSlot, 1) += *f.At(Chunk, shard+i, 1) * *f.At(Whole, i, 1)
					}
				}}}},
			}},
			{Cycles: heavy, Stages: []Stage{{Steps: []Step{{Parts: 1, Run: func(f *Frame, _ int) {
				for i := range slots {
					sum := f.At(Weights, firstSlot+i, 0)
					*f.At(Weights, w, 0) -= *f.At(Weights, settings+SettingRate, 0) * *sum
					*f.At(Weights, moment, 0) += *sum
					*sum = 0
				}
			}}}}}},
		},
	}
}

// line is a batch of points on y = 3x, which counts the calls for each.
type line struct {
	x              []float32
	inputs, losses []int
}

func newLine(samples int) *line {
	l := &line{inputs: make([]int, samples), losses: make([]int, samples)}
	for i := range samples {
		l.x = append(l.x, float32(math.Cos(float64(i))))
	}
	return l
}

func (l *line) Input(sample int, dst []float32) {
	dst[0] = l.x[sample]
	l.inputs[sample]++
}

func (l *line) Loss(sample int, output, gradient []float32) {
	gradient[0] = (output[0] - 3*l.x[sample]) / float32(len(l.x))
	l.losses[sample]++
}

func newTrainer(t *testing.T, program *Program, tensors weights.Tensors, threads int) *Trainer {
	t.Helper()
	trainer, err := NewTrainer([]*Program{program}, tensors, Options{Threads: threads, ISA: "generic"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(trainer.Close)
	return trainer
}

func TestTrainingTakesEachSampleOnceAndGivesTheSameBits(t *testing.T) {
	var alone weights.Tensors
	onEachTeamSize(t, func(t *testing.T, threads int) {
		trainer, want := newTrainer(t, learning(), weights.Tensors{"w": tensor(1)}, threads), 1.0
		for step, samples := range slices.Repeat([]int{37, 1, 3, 4, 36}, 20) {
			batch, once, squares := newLine(samples), slices.Repeat([]int{1}, samples), 0.0
			trainer.Step(batch, Update{Samples: samples, Rate: 0.01, Step: step + 1})
			if !slices.Equal(batch.inputs, once) || !slices.Equal(batch.losses, once) || !slices.Equal(trainer.Tap("x"), batch.x) {
				t.Fatalf("step %d: %+v, and the tap has %v", step, batch, trainer.Tap("x"))
			}
			for _, x := range batch.x {
				squares += float64(x * x)
			}
			want -= 0.01 * (want - 3) * squares / float64(samples)
		}
		got := trainer.Weights()
		if alone == nil {
			alone = got
		}
		if math.Abs(float64(got["w"].Data[0])-want) > 1e-4 || !reflect.DeepEqual(got, alone) {
			t.Errorf("got %v, want %v, and on one thread it is %v", got, want, alone)
		}
	})
}

func TestEveryPartOfAPhaseRunsOnceInItsOwnSlot(t *testing.T) {
	onEachTeamSize(t, func(t *testing.T, threads int) {
		const words = 1 + 16 + 5
		program := &Program{ISA: "generic", Samples: 8, WeightWords: words + SettingCount, Settings: words}
		program.Bindings, program.Phases = []Binding{vector("runs", Parameter, 0, words)}, []Phase{{Cycles: heavy, Stages: []Stage{{}}}}
		for _, s := range []struct{ offset, parts int }{{0, 1}, {1, 16}, {17, 5}} {
			stage := &program.Phases[0].Stages[0]
			stage.Steps = append(stage.Steps, Step{Parts: s.parts, Run: func(f *Frame, _ int) { *f.At(Slot, s.offset, 1) += float32(f.Samples) }})
		}
		trainer := newTrainer(t, program, weights.Tensors{"runs": tensor(make([]float32, words)...)}, threads)
		for step := range 100 {
			trainer.Step(newLine(7), Update{Samples: 7, Step: step + 1})
		}
		if got := trainer.Weights()["runs"].Data; !slices.Equal(got, slices.Repeat([]float32{700}, words)) {
			t.Errorf("got %v, want 700 throughout", got)
		}
	})
}

func TestStepAllocatesNothingOnceWarm(t *testing.T) {
	onEachTeamSize(t, func(t *testing.T, threads int) {
		trainer, batch := newTrainer(t, learning(), weights.Tensors{"w": tensor(1)}, threads), newLine(37)
		if n := testing.AllocsPerRun(500, func() { trainer.Step(batch, Update{Samples: 37, Step: 1}) }); n > 0 {
			t.Errorf("%v allocations", n)
		}
	})
}

func TestRestoreResumesOrStartsAfresh(t *testing.T) {
	start, update := weights.Tensors{"w": tensor(1)}, Update{Samples: 5, Rate: 0.1, Step: 1}
	first, second := newTrainer(t, learning(), start, 1), newTrainer(t, learning(), start, 1)
	first.Step(newLine(5), update)
	if err := second.Restore(first.Weights(), first.State()); err != nil {
		t.Fatal(err)
	}
	first.Step(newLine(5), update)
	second.Step(newLine(5), update)
	if !reflect.DeepEqual(first.Weights(), second.Weights()) || !reflect.DeepEqual(first.State(), second.State()) {
		t.Errorf("resumed, it has %v %v, not %v %v", second.Weights(), second.State(), first.Weights(), first.State())
	}
	if err := first.Restore(start, nil); err != nil || !reflect.DeepEqual(first.Weights(), start) || first.State()["w moment"].Data[0] != 0 {
		t.Errorf("with no state: %v, %v %v", err, first.Weights(), first.State())
	}
	wantError(t, first.Restore(start, weights.Tensors{}), "w moment")
}

func TestFirstNonFiniteNamesTheLayerAndChangesNothing(t *testing.T) {
	start := weights.Tensors{"w": tensor(1e30)}
	trainer, batch := newTrainer(t, learning(), start, 2), newLine(37)
	for x, want := range map[float32]string{1: "", 1e30: "scale"} {
		batch.x[35] = x
		if got := trainer.FirstNonFinite(batch, Update{Samples: 37, Rate: 1, Step: 1}); got != want || !reflect.DeepEqual(trainer.Weights(), start) {
			t.Errorf("with an input of %v: got %q, want %q; the weights are %v", x, got, want, trainer.Weights())
		}
	}
}
