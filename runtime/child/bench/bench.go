// Package bench times a network's generated code, in the child process of kiln bench.
package bench

import (
	"encoding/json"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"kiln/runtime/engine"
	"kiln/runtime/engine/learn"
	"kiln/runtime/model"
	"kiln/runtime/weights"
)

// BatchSize is the number of samples in each call when throughput is measured.
const BatchSize = 64

// Subject is the generated code to time.
type Subject struct {
	Predict, Train []*engine.Program // Train is nil for a network that only predicts
	Peak           func(memory *float32, samples, part int)
	Inputs         []model.Draw
}

// Report is the child's answer. Times are in seconds.
type Report struct {
	Threads        int
	Peak           float64 // of one call
	Latency        Timing  // one sample, one thread
	SharedLatency  Timing  // one sample, every thread
	Throughput     Timing
	Training       *Timing
	TrainingSample int // samples in a step
}

// Timing is the time that one sample takes.
type Timing struct {
	Sample float64
	Steps  []StepTiming
}

// Main reads weights from standard input, and writes a Report to standard output.
func Main(subject Subject, window time.Duration) error {
	raw, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	file, err := weights.Decode(raw)
	if err != nil {
		return err
	}
	var memory [16]float32
	report := Report{Threads: runtime.GOMAXPROCS(0), Peak: measure(window/4, func() { subject.Peak(&memory[0], 0, 0) })}
	for _, run := range []struct {
		timing           *Timing
		samples, threads int
	}{{&report.Latency, 1, 1}, {&report.SharedLatency, 1, 0}, {&report.Throughput, BatchSize, 0}} {
		if *run.timing, err = subject.predict(file.Tensors, run.samples, run.threads, window); err != nil {
			return err
		}
	}
	if subject.Train != nil {
		timing, err := subject.train(file.Tensors, window)
		if err != nil {
			return err
		}
		report.Training, report.TrainingSample = &timing, subject.Train[0].Samples
	}
	return json.NewEncoder(os.Stdout).Encode(report)
}

func (s Subject) samples(count int) []float32 { return model.Trial{Inputs: s.Inputs}.Samples(count) }

func (s Subject) predict(tensors weights.Tensors, samples, threads int, window time.Duration) (Timing, error) {
	programs := s.Predict
	predictor, err := engine.NewPredictor(programs, tensors, engine.Options{Threads: threads})
	if err != nil {
		return Timing{}, err
	}
	defer predictor.Close()
	src, dst := s.samples(samples), make([]float32, samples*programs[0].OutputSize)
	timing := profile(programs[0], predictor.Observe, samples, window, func() { err = predictor.Forward(dst, src) })
	return timing, err
}

// randomBatch pulls each output towards zero.
type randomBatch struct{ inputs []float32 }

func (b randomBatch) Input(sample int, dst []float32) { copy(dst, b.inputs[sample*len(dst):]) }

func (randomBatch) Loss(_ int, output, gradient []float32) { copy(gradient, output) }

func (s Subject) train(tensors weights.Tensors, window time.Duration) (Timing, error) {
	programs := s.Train
	trainer, err := learn.NewTrainer(programs, tensors, engine.Options{})
	if err != nil {
		return Timing{}, err
	}
	defer trainer.Close()
	update := learn.Update{Samples: programs[0].Samples, Rate: 1e-9}
	var batch learn.Batch = randomBatch{s.samples(update.Samples)}
	return profile(programs[0], trainer.Observe, update.Samples, window, func() {
		update.Step++
		trainer.Step(batch, update)
	}), nil
}

// measure returns the seconds of one call: the median of five windows, after one to warm up.
func measure(window time.Duration, call func()) float64 {
	var times []float64
	calls := 1
	for len(times) < 6 {
		start := time.Now()
		for range calls {
			call()
		}
		if elapsed := time.Since(start); elapsed < window/2 && len(times) == 0 {
			calls *= 2
		} else {
			times = append(times, elapsed.Seconds()/float64(calls))
		}
	}
	slices.Sort(times[1:])
	return times[3]
}
