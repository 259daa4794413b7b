package conformance

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kiln/gen/check/gradcheck"
	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/runtime/child/trial"
	"kiln/runtime/engine"
	"kiln/runtime/weights"
	"kiln/spec"
)

var (
	seeds               = flag.String("seeds", "1-11", "the random networks to test: a seed, or first-last")
	graphSeeds          = flag.String("graph-seeds", "1-12", "likewise, of the networks with any layers, ranks, inputs and outputs")
	sequenceSeeds       = flag.String("sequence-seeds", "1-12", "likewise, of the networks of sequences; those of odd seeds are ragged")
	narrowSeeds         = flag.String("narrow-seeds", "1-7", "as -seeds, in int8 and bf16")
	narrowGraphSeeds    = flag.String("narrow-graph-seeds", "2-4", "as -graph-seeds, in int8 and bf16")
	narrowSequenceSeeds = flag.String("narrow-sequence-seeds", "2-3", "as -sequence-seeds, in int8")
	specs               = flag.String("specs", "../../../testdata/blocks/tour.yaml,../../../testdata/blocks/axes.yaml,testdata/*.yaml", "patterns of the spec files to test, between commas")
)

func seedsOf(t *testing.T, span string) (all []uint64) {
	bounds := strings.Split(span, "-")
	first, firstErr := strconv.ParseUint(bounds[0], 10, 64)
	last, lastErr := strconv.ParseUint(bounds[len(bounds)-1], 10, 64)
	if err := errors.Join(firstErr, lastErr); err != nil {
		t.Fatal(err)
	}
	for seed := first; seed <= last; seed++ {
		all = append(all, seed)
	}
	return all
}

func TestRandomNetworks(t *testing.T) { checkSeeds(t, *seeds, randomspec.Network) }

func TestRandomGraphs(t *testing.T) { checkSeeds(t, *graphSeeds, trainableGraph) }

func TestRandomSequences(t *testing.T) {
	checkSeeds(t, *sequenceSeeds, func(seed uint64) *spec.Network { return trainable(randomspec.Sequence(seed)) })
}

func trainableGraph(seed uint64) *spec.Network { return trainable(randomspec.Graph(seed)) }

func trainable(net *spec.Network) *spec.Network {
	if net.Train == nil { // with no loss, all its outputs are trained
		net.Train = plainTraining()
	}
	return net
}

func plainTraining() *spec.Train {
	return &spec.Train{Optimizer: spec.SGD, Rates: []float64{0.01}, Momentum: 0.8, WeightDecay: 0.05, Batch: 5, Epochs: 1}
}

func checkSeeds(t *testing.T, span string, network func(seed uint64) *spec.Network) {
	var subjects []subject
	for _, seed := range seedsOf(t, span) {
		subjects = append(subjects, subject{network(seed), checkProperties})
	}
	for some := range slices.Chunk(subjects, 25) {
		checkAll(t, some)
	}
}

func TestSpecs(t *testing.T) {
	var subjects []subject
	var paths []string
	for pattern := range strings.SplitSeq(*specs, ",") {
		matches, err := filepath.Glob(pattern)
		if err != nil || matches == nil {
			t.Fatalf("no spec is %s", pattern)
		}
		paths = append(paths, matches...)
	}
	for _, path := range paths {
		net, err := spec.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		subjects = append(subjects, subject{net, checkProperties})
	}
	checkAll(t, subjects)
}

func checkProperties(t *testing.T, k kernels) {
	t.Run("outputs", k.checkOutputs)
	if k.net.Train != nil {
		t.Run("gradients", func(t *testing.T) { onSomeDraw(t, k.gradientFaults) })
		t.Run("training", func(t *testing.T) { onSomeDraw(t, k.trainingFaults) })
	}
}

// onSomeDraw passes if one draw of the values shows no fault. Rounding can flip
// a relu or a maximum on one draw; a real fault shows on all.
func onSomeDraw(t *testing.T, faults func(*testing.T, uint64) error) {
	t.Helper()
	var err error
	for draw := range uint64(3) {
		if err = faults(t, draw); err == nil {
			return
		}
	}
	t.Error(err)
}

// Kernels may be off by tolerance, relative to a tensor's largest value, and by a few times
// what the oracle is off by when it is given noise like their own.
const (
	tolerance    = 1e-4
	float32Noise = 2e-6
)

func allowance(exact, noisy []float64) float64 {
	moved, _ := distance(noisy, exact)
	return tolerance*peak(exact) + 5*moved
}

func (k kernels) inputs(samples int, seed uint64) []float32 {
	return randomspec.Inputs(k.net, samples, seed)
}

// checkOutputs covers few and many samples, any number of threads, and slices at any alignment.
func (k kernels) checkOutputs(t *testing.T) {
	counts := []int{1, 37, 2, 13, 16, 1}
	tensors, input := randomspec.Weights(k.net, 0), k.inputs(slices.Max(counts), 0)
	want := oracle.Predict(k.net, oracle.Widen(tensors), input)
	noisy := oracle.Forward(k.net, oracle.Widen(tensors), oracle.Float64s(input), oracle.Options{Noise: k.noise}).Output()
	job := trial.Job{Mode: trial.Predict, Weights: tensors}
	for _, count := range counts {
		job.Batches = append(job.Batches, trial.Batch{Input: input[:count*k.net.InputSize()]})
	}
	var longest []float32
	for _, threads := range []int{1, 3} {
		job.Options.Threads, job.Offset = threads, 0
		aligned := k.run(t, job)
		for i, count := range counts {
			name := fmt.Sprintf("on %d threads, the output of %d samples", threads, count)
			if err := near(name, oracle.Float64s(aligned.Batches[i].Output), want[:count*k.net.OutputSize()], allowance(want, noisy)); err != nil {
				t.Fatal(err)
			}
		}
		for i, batch := range aligned.Batches {
			if longest == nil {
				longest = aligned.Batches[1].Output
			}
			if !reflect.DeepEqual(batch.Output, longest[:len(batch.Output)]) {
				t.Fatalf("%d samples on %d threads give other bits than %d do on 1", counts[i], threads, counts[1])
			}
		}
		for _, job.Offset = range []int{1, 9} {
			if !reflect.DeepEqual(k.run(t, job), aligned) {
				t.Fatalf("slices that start %d bytes into their arrays give other outputs", 4*job.Offset)
			}
		}
	}
}

// batches returns a full batch, then smaller ones, in which what is left from the first must not count.
func (k kernels) batches(seed uint64) []trial.Batch {
	var batches []trial.Batch
	for i, samples := range []int{k.net.Train.Batch, (k.net.Train.Batch + 2) / 2, 1, k.net.Train.Batch} {
		samples, seed := min(samples, k.net.Train.Batch), 8*seed+uint64(i)
		batches = append(batches, trial.Batch{Input: k.inputs(samples, seed), Gradient: randomspec.Values(samples*spec.SizeOf(k.net.TrainedOutputs()), seed+4)})
	}
	return batches
}

func (k kernels) gradients(t *testing.T, tensors weights.Tensors, batches []trial.Batch, seed uint64) []trial.Outcome {
	t.Helper()
	return k.run(t, trial.Job{Mode: trial.Gradients, Weights: tensors, Batches: batches, Seed: seed, Masks: gradcheck.Dropouts(k.net)}).Batches
}

func (k kernels) gradientFaults(t *testing.T, seed uint64) error {
	tensors, batches := randomspec.Weights(k.net, seed), k.batches(seed)[:3]
	for i, got := range k.gradients(t, tensors, batches, seed) {
		run := func(noise float64) (*oracle.Pass, oracle.Tensors) {
			pass := oracle.Forward(k.net, oracle.Widen(tensors), oracle.Float64s(batches[i].Input), oracle.Options{Training: true, Masks: gradcheck.Masks(got), Noise: noise})
			gradients := pass.Backward(oracle.Float64s(batches[i].Gradient))
			gradients.Parameters[trial.Input] = gradients.Input
			return pass, gradients.Parameters
		}
		pass, want := run(0)
		noisyPass, noisy := run(k.noise)
		names := []string{trial.Input}
		for _, p := range k.net.Parameters() {
			if p.Trainable {
				names = append(names, p.Name)
			}
		}
		faults := []error{near("the output", pass.Trimmed(oracle.Float64s(got.Output)), pass.Logits(), allowance(pass.Logits(), noisyPass.Logits()))}
		for _, name := range slices.Backward(names) {
			const floor = 1e-6 // for gradients that are exactly zero in float64
			faults = append(faults, near("the gradient of "+name, oracle.Float64s(got.Gradients[name]), want[name], floor+allowance(want[name], noisy[name])))
		}
		if err := errors.Join(faults...); err != nil {
			return fmt.Errorf("batch %d, of %d samples:\n%w", i+1, pass.Samples, err)
		}
	}
	return nil
}

// trainingFaults takes a few steps. The kernels get the loss's derivatives from the oracle's own run.
func (k kernels) trainingFaults(t *testing.T, seed uint64) error {
	tensors, batches := randomspec.Weights(k.net, seed), k.batches(seed)
	drawn := k.gradients(t, tensors, batches, seed) // for the masks, which depend only on the seed and the step
	exact, noisy := oracle.NewTrainer(k.net, oracle.Widen(tensors)), oracle.NewTrainer(k.net, oracle.Widen(tensors))
	noisy.Noise = k.noise
	job := trial.Job{Mode: trial.Train, Weights: tensors, Rate: k.net.Train.Rates[0], Seed: seed, Options: engine.Options{Threads: 1}}
	for i, batch := range batches {
		targets := oracle.Targets{Values: oracle.Float64s(batch.Gradient)}
		for j, x := range targets.Values {
			targets.Values[j] = math.Abs(math.Tanh(x))
		}
		for _, trainer := range []*oracle.Trainer{exact, noisy} {
			trainer.Step(oracle.Float64s(batch.Input), targets, job.Rate, gradcheck.Masks(drawn[i]))
		}
		job.Batches = append(job.Batches, trial.Batch{Input: batch.Input, Gradient: oracle.Float32s(exact.Gradient)})
	}
	got := k.run(t, job)
	for _, job.Options.Threads = range []int{2, 7} {
		if !reflect.DeepEqual(k.run(t, job).Weights, got.Weights) {
			t.Errorf("%d threads give other weights than 1", job.Options.Threads)
		}
	}
	var faults []error
	for _, p := range slices.Backward(k.net.Parameters()) {
		want := exact.Weights[p.Name]
		change, _ := distance(oracle.Float64s(tensors[p.Name].Data), want)
		moved, _ := distance(noisy.Weights[p.Name], want)
		faults = append(faults, near("trained, "+p.Name, oracle.Float64s(got.Weights[p.Name].Data), want, 1e-3*change+5*moved+1e-6*peak(want)))
	}
	return errors.Join(faults...)
}
