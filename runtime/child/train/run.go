package train

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"kiln/runtime/data"
	"kiln/runtime/data/source"
	"kiln/runtime/engine"
	"kiln/runtime/engine/learn"
	_ "kiln/runtime/text" // for weights that have a tokenizer
	"kiln/runtime/weights"
)

var errInterrupted = errors.New("interrupted")

// largeWeights is a size, in bytes, at which a copy more or less matters.
const largeWeights = 16 << 20

// run carries out one job.
type run struct {
	job                            Job
	trainPrograms, predictPrograms []*engine.Program
	emit                           func(Event)
	checkpointPath                 atomic.Pointer[string] // for other goroutines; nil until it is chosen
	training, stop, reportDue      atomic.Bool

	notes                []string // on the data
	set, test            *data.Set
	heldOut, testSamples []int32
	order                order
	batches              int     // in an epoch
	feeder               *feeder // may be nil
	batch                *batch
	objective            *objective
	ensemble             *ensemble
	splitsRepeats        bool // as runs before format 3 did

	options   engine.Options
	trainer   *learn.Trainer
	predictor *engine.Predictor

	state
	tiny  bool            // the weights are few enough to report at every epoch
	best  weights.Tensors // those of BestEpoch, if samples are held out
	saver saver
}

// state is what a checkpoint holds beside tensors.
type state struct {
	Identity  identity
	Steps     int
	Tally     tally // of the epoch under way
	Seconds   float64
	Gradients gradientSizes
	History   []Epoch
	FirstLoss float64 // of the first step
	BestLoss  float64
	BestEpoch int
	Format    int // in which the run began; 0 for format 1, which did not say
}

func (r *run) do(first []byte) error {
	if err := r.readData(); err != nil {
		return err
	}
	defer r.closeData()
	file, err := weights.Decode(first)
	if err != nil {
		return err
	}
	if len(r.batch.outcomes) > r.trainPrograms[0].Samples {
		return fmt.Errorf("%s: the data grew while kiln was reading it", r.job.Data)
	}
	r.Identity, r.Format = identify(&r.job, r.set, first), runFormat
	large := len(first) > largeWeights
	collect()
	// The first weights decide for the whole run, so that it rounds the same wherever it is resumed.
	r.options.Untuned = !engine.AllowsTuning(file.Tensors)
	if r.trainer, err = learn.NewTrainer(r.trainPrograms, file.Tensors, r.options); err != nil {
		return err
	}
	r.saver.note, r.saver.first = r.note, &snapshot{state: r.state, weights: file.Tensors}
	finished, err := r.resume()
	if err == nil && r.Format < runFormat {
		err = r.refitAsItBegan()
	}
	if err != nil {
		return err
	}
	for _, note := range r.notes {
		r.note(note)
	}
	r.training.Store(true)
	r.emit(Event{Start: r.start(file.Tensors)})
	if finished != nil {
		return r.retest(finished)
	}
	if large {
		r.saver.forgetFirst(r.Steps > 0)
	}
	stopped, err := r.train()
	if r.saver.settle(); err != nil {
		return err
	}
	return r.finish(stopped)
}

// readData opens the test set too, so that a fault in it does not wait for the end.
func (r *run) readData() (err error) {
	job := &r.job
	job.Encoding.Inputs = job.Options.Inputs // which JSON leaves out
	if r.set, err = source.TrainingFrom(job.Data, job.Encoding, job.fitting()); err != nil {
		return err
	}
	parts, err := split(job, r.set, r.splitsRepeats)
	if err != nil {
		return err
	}
	training, heldOut := parts.training, parts.heldOut
	r.ensemble = &ensemble{job.Members, job.Folds, parts.folds}
	encoding := r.set.Fit(training, job.fitting())
	r.notes = r.set.Notes
	if job.Validates() && heldOut == nil {
		r.notes = append(r.notes, "there are too few samples to hold any out for validation")
	}
	if job.Test != "" {
		if r.test, err = source.Test(job.Test, encoding, job.Options); err != nil {
			return err
		}
		if (r.test.Labels == nil) != (r.set.Labels == nil) {
			return fmt.Errorf("%s: of the training and test targets, one is classes and the other is not", job.Test)
		}
		r.testSamples = r.test.AllRows()
		r.notes = append(r.notes, r.test.Notes...)
	}
	if r.objective, err = newObjective(job, r.set, training); err != nil {
		return err
	}
	r.heldOut, r.order = heldOut, order{samples: training, shuffle: job.Shuffle, seed: job.Seed}
	r.batches = (len(training) + job.Batch - 1) / job.Batch
	r.batch = newBatch(r.set, r.objective, min(job.Batch, len(training)))
	r.batch.augmented, r.batch.seed, r.feeder = true, job.Seed, newFeeder(job, r.set)
	if job.Members > 1 {
		r.batch.ensemble = r.ensemble
	}
	return nil
}

// closeData ignores errors, because the sets were only read.
func (r *run) closeData() {
	for _, set := range []*data.Set{r.set, r.test} {
		if set != nil {
			_ = set.Close()
		}
	}
	r.set, r.test = nil, nil
}

func (r *run) start(first weights.Tensors) *Start {
	start := &Start{
		Samples: len(r.order.samples), HeldOut: len(r.heldOut), Epochs: r.job.Schedule.Epochs, Batches: r.batches,
		ISA: r.trainPrograms[0].ISA, Regression: r.objective.regression, Steps: r.Steps, Earlier: r.History,
		Members: r.job.Members, Folds: r.job.Folds, Latest: r.job.holdsOutAnEnd(),
	}
	if r.job.Observe {
		start.HeldOutSamples = slices.DeleteFunc(slices.Clone(r.heldOut), func(sample int32) bool { return r.ensemble.foldOf[sample] != 0 })
		start.Weights = ifTiny(first)
		r.tiny = start.Weights != nil
	}
	return start
}

func (r *run) note(text string) { r.emit(Event{Note: text}) }
