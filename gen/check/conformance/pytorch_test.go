package conformance

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kiln/gen/check/oracle"
	"kiln/runtime/child/trial"
	"kiln/spec"
)

// recording is what testdata/pytorch/record.py stored: a few steps on one batch.
type recording struct {
	net                         *spec.Network
	Weights, Gradients, Trained oracle.Tensors
	Input, Output, Losses       []float64
	Targets                     oracle.Targets
}

func recordings(t *testing.T) []*recording {
	t.Helper()
	paths, err := filepath.Glob("../../../testdata/pytorch/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	var all []*recording
	for _, path := range paths {
		net, specErr := spec.Load(path)
		stored, readErr := os.ReadFile(strings.TrimSuffix(path, "yaml") + "json")
		r := &recording{net: net}
		if err := errors.Join(specErr, readErr, json.Unmarshal(stored, r)); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

// replay trains the oracle, and returns it with each step's loss and batch.
func (r *recording) replay() (trainer *oracle.Trainer, losses []float64, batches []trial.Batch) {
	trainer = oracle.NewTrainer(r.net, oracle.Widen(r.Weights.Narrow(r.net)))
	for range r.Losses {
		losses = append(losses, trainer.Step(r.Input, r.Targets, r.net.Train.Rates[0], nil))
		batches = append(batches, trial.Batch{Input: oracle.Float32s(r.Input), Gradient: oracle.Float32s(trainer.Gradient)})
	}
	return trainer, losses, batches
}

func TestOracleMatchesPyTorch(t *testing.T) {
	const allowed = 1e-9
	for _, r := range recordings(t) {
		pass := oracle.Forward(r.net, r.Weights, r.Input, oracle.Options{Training: true})
		_, gradient := pass.Loss(r.Targets)
		gradients := pass.Backward(gradient)
		gradients.Parameters[trial.Input] = gradients.Input
		trainer, losses, _ := r.replay()

		faults := []error{near("output", oracle.Predict(r.net, r.Weights, oracle.Float32s(r.Input)), r.Output, allowed), near("losses", losses, r.Losses, allowed)}
		for name, want := range r.Gradients {
			faults = append(faults, near("the gradient of "+name, gradients.Parameters[name], want, allowed))
		}
		for name, want := range r.Trained {
			faults = append(faults, near("trained, "+name, trainer.Weights[name], want, allowed))
		}
		if err := errors.Join(faults...); err != nil {
			t.Errorf("%s: %v", r.net.Name, err)
		}
	}
}

func TestKernelsMatchPyTorch(t *testing.T) {
	var subjects []subject
	for _, r := range recordings(t) {
		subjects = append(subjects, subject{r.net, r.check})
	}
	checkAll(t, subjects)
}

func (r *recording) check(t *testing.T, k kernels) {
	_, _, batches := r.replay()
	job := trial.Job{Mode: trial.Predict, Weights: r.Weights.Narrow(r.net), Batches: batches, Rate: r.net.Train.Rates[0]}
	expect(t, "output", k.run(t, job).Batches[0].Output, r.Output, 1e-5)

	var faults []error
	job.Mode = trial.Gradients
	gradients := k.run(t, job).Batches[0].Gradients
	for name, want := range r.Gradients {
		faults = append(faults, near("the gradient of "+name, oracle.Float64s(gradients[name]), want, tolerance*peak(want)+1e-7))
	}
	job.Mode = trial.Train
	trained := k.run(t, job).Weights
	for name, want := range r.Trained {
		faults = append(faults, near("trained, "+name, oracle.Float64s(trained[name].Data), want, 1e-5))
	}
	if err := errors.Join(faults...); err != nil {
		t.Error(err)
	}
}
