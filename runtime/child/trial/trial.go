// Package trial runs generated kernels on given values and hands back all that they
// compute, for the gradient check and for tests.
package trial

import (
	"kiln/runtime/engine"
	"kiln/runtime/engine/learn"
	"kiln/runtime/weights"
)

// Mode is what a set of programs was generated for.
type Mode int

// The modes.
const (
	Predict Mode = iota
	Train
	Gradients
)

// Input is the name of the input's gradient, among those of the parameters.
const Input = "input"

// Job is some batches for one network.
type Job struct {
	Mode    Mode
	Options engine.Options
	Weights weights.Tensors
	Batches []Batch
	Rate    float64  // Train
	Seed    uint64   // decides dropout
	Masks   []string // Gradients: the dropout layers whose masks are wanted
	Offset  int      // Predict: start the slices this many values into their arrays
}

// Batch is some samples, and for a backward pass the derivatives by their outputs.
type Batch struct{ Input, Gradient []float32 }

// Result is what a job gave.
type Result struct {
	Batches []Outcome
	Weights weights.Tensors // Train: after the last batch
}

// Outcome is what one batch gave.
type Outcome struct {
	Output    []float32
	Gradients map[string][]float32 // by parameter name, and Input
	Masks     map[string][]float32 // by layer name
}

// Run does a job with programs of its mode.
func Run(programs []*engine.Program, job Job) (*Result, error) {
	run := train
	if job.Mode == Predict {
		run = predict
	}
	result := new(Result)
	return result, run(programs, job, result)
}

func predict(programs []*engine.Program, job Job, result *Result) error {
	predictor, err := engine.NewPredictor(programs, job.Weights, job.Options)
	if err != nil {
		return err
	}
	defer predictor.Close()
	for _, batch := range job.Batches {
		src := append(make([]float32, job.Offset), batch.Input...)[job.Offset:]
		dst := make([]float32, job.Offset+len(src)/programs[0].InputSize*programs[0].OutputSize)[job.Offset:]
		if err := predictor.Forward(dst, src); err != nil {
			return err
		}
		result.Batches = append(result.Batches, Outcome{Output: dst})
	}
	return nil
}

func train(programs []*engine.Program, job Job, result *Result) error {
	trainer, err := learn.NewTrainer(programs, job.Weights, job.Options)
	if err != nil {
		return err
	}
	defer trainer.Close()
	for i, batch := range job.Batches {
		outcome := Outcome{Output: make([]float32, len(batch.Gradient))}
		trainer.Step(feed{batch, outcome.Output},
			learn.Update{Samples: len(batch.Input) / programs[0].InputSize, Rate: job.Rate, Step: i + 1, Seed: job.Seed})
		if job.Mode == Gradients {
			outcome.collect(trainer, job.Masks)
		}
		result.Batches = append(result.Batches, outcome)
	}
	if job.Mode == Train {
		result.Weights = trainer.Weights()
	}
	return nil
}

func (o *Outcome) collect(trainer *learn.Trainer, masks []string) {
	o.Gradients, o.Masks = map[string][]float32{Input: trainer.Tap(engine.InputGradient)}, map[string][]float32{}
	for name, tensor := range trainer.Gradients() {
		o.Gradients[name] = tensor.Data
	}
	for _, layer := range masks {
		o.Masks[layer] = trainer.Tap(engine.Mask(layer))
	}
}

// feed gives the engine a batch whose derivatives are fixed, and keeps the outputs.
type feed struct {
	batch  Batch
	output []float32
}

func (f feed) Input(sample int, dst []float32) { copy(dst, f.batch.Input[sample*len(dst):]) }

func (f feed) Loss(sample int, output, gradient []float32) {
	copy(f.output[sample*len(output):], output)
	copy(gradient, f.batch.Gradient[sample*len(gradient):])
}
