package lab

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"gopkg.in/yaml.v3"
)

// Epoch is a line of `kiln train --json`.
type Epoch struct {
	Epoch              int
	Loss, Accuracy     float64
	ValidationLoss     float64 `json:"validation_loss"`
	ValidationAccuracy float64 `json:"validation_accuracy"`
	TestAccuracy       float64 `json:"test_accuracy"` // on a last line, which has no epoch
}

// Run is a finished training.
type Run struct {
	Spec, Weights string
	Epochs        []Epoch
	TestAccuracy  float64
	Seconds       float64 // of processor time for the whole command, which other programs hardly disturb
}

// Last returns the last epoch.
func (r Run) Last() Epoch { return r.Epochs[len(r.Epochs)-1] }

// Unlearned counts the classes that are read wrongly more often than not.
func (r Run) Unlearned(data string) int {
	type class struct{ Recall float64 }
	scores := Lines[struct{ Classes []class }](Kiln("eval", r.Spec, "--weights", r.Weights, data, "--json"))[0]
	return len(slices.DeleteFunc(scores.Classes, func(c class) bool { return c.Recall >= 0.5 }))
}

// Train runs `kiln train`. The spec and the tag name the weights file.
func Train(spec, data string, tag any, flags ...any) Run {
	run := Run{Spec: spec, Weights: Out("%s-%v.safetensors", strings.TrimSuffix(filepath.Base(spec), ".yaml"), tag)}
	command := Command("kiln", append([]any{"train", spec, "--data", data, "--json", "-o", run.Weights}, flags...)...)
	for _, line := range Lines[Epoch](output(command)) {
		if line.Epoch == 0 {
			run.TestAccuracy = line.TestAccuracy
		} else {
			run.Epochs = append(run.Epochs, line)
		}
	}
	run.Seconds = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	return run
}

// TrainSeeds trains each spec with the seeds from 0, and returns each spec's runs.
func TrainSeeds(specs []string, seeds int, data string, flags ...any) [][]Run {
	return Grid(specs, seeds, func(spec string, seed int) Run {
		return Train(spec, data, seed, append([]any{"--seed", seed}, flags...)...)
	})
}

var sharingCores atomic.Bool

// Grid does a job so many times for each case. Jobs run side by side on one
// thread each, which suits small batches and does not change kiln's results.
func Grid[C, R any](cases []C, times int, job func(c C, n int) R) [][]R {
	sharingCores.Store(true)
	defer sharingCores.Store(false)
	results := Map(cases, func(C) []R { return make([]R, times) })
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n := range times {
		for i, c := range cases {
			group.Go(func() error {
				results[i][n] = job(c, n)
				return nil
			})
		}
	}
	Check(group.Wait())
	return results
}

// Accuracy reads the output of `eval --json`.
func Accuracy(output []byte) float64 { return Lines[struct{ Accuracy float64 }](output)[0].Accuracy }

// Predict returns the single output of a network for each row of a table.
func Predict(spec, weights, table string) []float64 {
	type prediction struct{ Value float64 }
	output := Kiln("predict", spec, "--weights", weights, table, "--json")
	return Map(Lines[prediction](output), func(p prediction) float64 { return p.Value })
}

// SetWeights turns weights that are written as text into a weights file.
func SetWeights(spec, text string) string {
	weights := Out("%s.safetensors", strings.TrimSuffix(text, ".txt"))
	Kiln("weights", "set", spec, "--from", text, "-o", weights)
	return weights
}

// Dense reads a dense layer's weights, a row for each unit, and its biases.
func Dense(weights, layer string) (w [][]float64, b []float64) {
	var tensors map[string]yaml.Node
	Check(yaml.Unmarshal(Kiln("weights", "show", weights, layer), &tensors))
	for role, into := range map[string]any{"weight": &w, "bias": &b} {
		tensor := tensors[layer+"."+role]
		Check(tensor.Decode(into))
	}
	return w, b
}
