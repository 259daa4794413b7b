package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/gen/parameters"
	"kiln/runtime/child/trial"
)

// A variance is a small difference of large sums when the mean is large, or the sums long.
func TestBatchnormStatisticsAreExact(t *testing.T) {
	offset := func(values []float32) {
		for i := range values {
			values[i] += 1000
		}
	}
	page := func(values []float32) {
		for i := range values {
			values[i] = float32(min(i%499, 1))
		}
	}
	var subjects []subject
	for _, c := range []struct {
		name, shape string
		fill        func([]float32)
	}{{"a large mean", "[3, 32, 32]", offset}, {"a large mean, flat", "[5]", offset}, {"a white page", "[1, 512, 512]", page}} {
		for _, before := range []string{"identity", "scale"} {
			net := small(t, c.name+" after "+before, c.shape, fmt.Sprintf("%s, batchnorm: {momentum: 1}, reduce: {by: max, axes: 0}", before))
			subjects = append(subjects, subject{net, func(t *testing.T, k kernels) { checkStatistics(t, k, c.fill) }})
		}
	}
	checkAll(t, subjects)
}

// checkStatistics takes one step from a running mean of 0, and then one from the right mean.
func checkStatistics(t *testing.T, k kernels, fill func([]float32)) {
	const samples = 4
	batch := trial.Batch{Input: randomspec.Values(samples*k.net.InputSize(), 1), Gradient: make([]float32, samples*k.net.OutputSize())}
	fill(batch.Input)
	tensors := parameters.Fresh(k.net, 0)
	exact := oracle.NewTrainer(k.net, oracle.Widen(tensors))
	exact.Step(oracle.Float64s(batch.Input), oracle.Targets{Values: make([]float64, len(batch.Gradient))}, 0, nil)
	for steps := 1; steps <= 2; steps++ {
		got := k.run(t, trial.Job{Mode: trial.Train, Weights: tensors, Batches: slices.Repeat([]trial.Batch{batch}, steps)}).Weights
		for _, name := range []string{"batchnorm1.running_mean", "batchnorm1.running_var"} {
			for c, want := range exact.Weights[name] {
				if x := float64(got[name].Data[c]); !(math.Abs(x/want-1) < 1e-4) {
					t.Errorf("after %d steps %s[%d] is %g, want %g", steps, name, c, x, want)
				}
			}
		}
	}
}
