// Package bench times a network's generated code, in the child process of kiln bench.
package bench

import (
	"cmp"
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

const wordBytes = 4

// Subject is the generated code to time.
type Subject struct {
	Predict, Train []*engine.Program // Train is nil for a network that only predicts
	Inputs         []model.Draw
	Limits
	Options
}

// Options says how to time it.
type Options struct {
	Window time.Duration // each figure is the median of five
	Length int           // of every sample, if they are ragged
	Cores  int           // if not 0, estimate the times on so many
}

// Report is the child's answer. Times are in seconds.
type Report struct {
	Threads        int
	Peak           float64 // of one call
	Bandwidths     []Bandwidth
	Latency        Timing // one sample, one thread
	SharedLatency  Timing // one sample, every thread
	Throughput     Timing
	Training       *Timing
	TrainingSample int // samples in a step

	// Only if Options.Cores is set.
	LatencyEstimates  []Estimate `json:",omitempty"`
	TrainingEstimates []Estimate `json:",omitempty"`
}

// Timing is the time that one sample takes.
type Timing struct {
	Sample float64
	Steps  []StepTiming
}

// Main reads weights from standard input, and writes a Report to standard output.
func Main(s Subject) error {
	raw, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	file, err := weights.Decode(raw)
	if err != nil {
		return err
	}
	report := Report{Threads: runtime.GOMAXPROCS(0), Peak: s.peak(s.Window / 4)}
	report.Bandwidths = s.bandwidths(s.Window/8, report.Threads)
	profile := func(into *Timing) func(runner) { return func(r runner) { *into = s.profile(r) } }
	errs := []error{
		s.predicting(file.Tensors, 1, 1, profile(&report.Latency)),
		s.predicting(file.Tensors, 1, 0, profile(&report.SharedLatency)),
		s.predicting(file.Tensors, BatchSize, 0, profile(&report.Throughput)),
	}
	if s.Train != nil {
		report.Training, report.TrainingSample = &Timing{}, s.Train[0].Samples
		errs = append(errs, s.training(file.Tensors, 0, profile(report.Training)))
	}
	if s.Cores > 0 {
		errs = append(errs, s.estimate(file.Tensors, &report))
	}
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(report)
}

// estimate replays calls on one core, on this machine's, and on as many as were asked for.
func (s Subject) estimate(tensors weights.Tensors, report *Report) error {
	barrier := measureBarrier(s.Window)
	counts := slices.Compact(slices.Sorted(slices.Values([]int{1, runtime.GOMAXPROCS(0), s.Cores})))
	err := s.predicting(tensors, 1, 1, func(r runner) {
		for _, cores := range counts {
			seconds := typical(s.Window, func() schedule { return s.recordSample(r, cores) }).replay(cores, barrier)
			report.LatencyEstimates = append(report.LatencyEstimates, Estimate{cores, seconds})
		}
	})
	if err != nil || s.Train == nil {
		return err
	}
	return s.training(tensors, 1, func(r runner) {
		step := typical(s.Window, func() schedule { return recordTraining(r) })
		for _, cores := range counts {
			report.TrainingEstimates = append(report.TrainingEstimates, Estimate{cores, step.replay(cores, barrier) / float64(r.samples)})
		}
	})
}

// runner makes one call of a program over and over.
type runner struct {
	program *engine.Program
	samples int // in a call
	call    func()
	observe func(engine.Observer)
}

func (s Subject) samples(program *engine.Program, count int) []float32 {
	records := model.Trial{Inputs: s.Inputs}.Samples(count)
	for end := len(records); program.MaxLength > 0 && end > 0; end -= program.InputSize {
		records[end-1] = float32(s.Length)
	}
	return records
}

// batches returns a function that gives one batch after another. Kernels that skip zeros would
// be flattered by a single sample: their branches would be learnt, and unused weights never read.
func (s Subject) batches(program *engine.Program, size int) func() []float32 {
	const fewestSamples = 16
	count := (fewestSamples + size - 1) / size
	all, next := slices.Collect(slices.Chunk(s.samples(program, count*size), size*program.InputSize)), 0
	return func() []float32 {
		if next++; next == count {
			next = 0
		}
		return all[next]
	}
}

func (s Subject) predicting(tensors weights.Tensors, samples, threads int, use func(runner)) error {
	program := s.Predict[0]
	predictor, err := engine.NewPredictor(s.Predict, tensors, engine.Options{Threads: threads})
	if err != nil {
		return err
	}
	defer predictor.Close()
	src, dst := s.batches(program, samples), make([]float32, samples*program.OutputSize)
	use(runner{program, samples, func() { err = predictor.Forward(dst, src()) }, predictor.Observe})
	return err
}

// randomBatch pulls each output towards zero.
type randomBatch struct{ inputs []float32 }

func (b randomBatch) Input(sample int, dst []float32) { copy(dst, b.inputs[sample*len(dst):]) }

func (randomBatch) Loss(_ int, output, gradient []float32) { copy(gradient, output) }

func (s Subject) training(tensors weights.Tensors, threads int, use func(runner)) error {
	program := s.Train[0]
	trainer, err := learn.NewTrainer(s.Train, tensors, engine.Options{Threads: threads})
	if err != nil {
		return err
	}
	defer trainer.Close()
	update := learn.Update{Samples: program.Samples, Rate: 1e-9}
	batch, inputs := new(randomBatch), s.batches(program, update.Samples)
	step := func() {
		update.Step++
		batch.inputs = inputs()
		trainer.Step(batch, update)
	}
	use(runner{program, update.Samples, step, trainer.Observe})
	return nil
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
