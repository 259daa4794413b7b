package learn

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

const heavy = 1 << 30 // cycles for which every helper is woken

func onEachTeamSize(t *testing.T, test func(t *testing.T, threads int)) {
	for _, threads := range []int{1, 2, 7, 64} {
		t.Run(strconv.Itoa(threads), func(t *testing.T) { test(t, threads) })
	}
}

func vector(name string, role engine.Role, offset, size int) engine.Binding {
	one := engine.Axis{Size: 1}
	return engine.Binding{Name: name, Role: role, Shape: []int{size}, Offset: offset, Lanes: 1, Panel: 1, Inner: [3]engine.Axis{one, one, one}}
}

func tensor(values ...float32) weights.Tensor {
	return weights.Tensor{Shape: []int{len(values)}, Data: values}
}

// learning trains y = w*x by gradient descent, and sums the gradients in a moment. Its layer
// "scale" and the loss run in shards, each of which sums in a slot of its own.
func learning() *engine.Program {
	const (
		samples, shard, slots          = 37, 3, 13
		w, moment, settings, firstSlot = 0, 1, 2, 2 + engine.SettingCount
	)
	value := func(scope engine.Scope, offset int) engine.View {
		return engine.View{Scope: scope, Offset: offset, Size: [3]int{1, 1, 1}, Stride: [4]int{1, 1, 1, 1}}
	}
	x, y, delta := value(engine.Whole, 0), value(engine.Shard, 0), value(engine.Chunk, shard)
	return &engine.Program{
		ISA: "generic", InputSize: 1, OutputSize: 1, Samples: samples,
		WeightWords: firstSlot + slots, WholeWords: samples, WorkerWords: shard + 2, Settings: settings,
		Bindings: []engine.Binding{vector("w", engine.Parameter, w, 1), vector("w moment", engine.Moment, moment, 1)},
		Taps:     map[string]engine.View{"x": x},
		Phases: []engine.Phase{
			{Shard: shard, Cycles: heavy, Stages: []engine.Stage{
				{Chunk: 1, Steps: []engine.Step{
					{Parts: 1, Run: func(f *engine.Frame, _ int) { Input(f, x) }},
					{Layer: "scale", Result: y, Parts: 1, Run: func(f *engine.Frame, _ int) {
						*f.At(engine.Shard, 0, 1) = *f.At(engine.Weights, w, 0) * *f.At(engine.Whole, 0, 1)
					}},
				}},
				{Chunk: 2, Steps: []engine.Step{{Parts: 1, Run: func(f *engine.Frame, _ int) {
					Loss(f, y, delta)
					for i := range f.Samples {
						*f.At(engine.Slot, firstSlot, 1) += *f.At(engine.Chunk, shard+i, 1) * *f.At(engine.Whole, i, 1)
					}
				}}}},
			}},
			{Cycles: heavy, Stages: []engine.Stage{{Steps: []engine.Step{{Parts: 1, Run: func(f *engine.Frame, _ int) {
				for i := range slots {
					sum := f.At(engine.Weights, firstSlot+i, 0)
					*f.At(engine.Weights, w, 0) -= *f.At(engine.Weights, settings+engine.SettingRate, 0) * *sum
					*f.At(engine.Weights, moment, 0) += *sum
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

func newTrainer(t *testing.T, program *engine.Program, tensors weights.Tensors, threads int) *Trainer {
	t.Helper()
	trainer, err := NewTrainer([]*engine.Program{program}, tensors, engine.Options{Threads: threads, ISA: "generic"})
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
		program := &engine.Program{ISA: "generic", Samples: 8, WeightWords: words + engine.SettingCount, Settings: words}
		program.Bindings, program.Phases = []engine.Binding{vector("runs", engine.Parameter, 0, words)}, []engine.Phase{{Cycles: heavy, Stages: []engine.Stage{{}}}}
		for _, s := range []struct{ offset, parts int }{{0, 1}, {1, 16}, {17, 5}} {
			stage := &program.Phases[0].Stages[0]
			stage.Steps = append(stage.Steps, engine.Step{Parts: s.parts, Run: func(f *engine.Frame, _ int) { *f.At(engine.Slot, s.offset, 1) += float32(f.Samples) }})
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
	if err := first.Restore(start, weights.Tensors{}); err == nil || !strings.Contains(err.Error(), "w moment") {
		t.Errorf("without the moment: %v", err)
	}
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
