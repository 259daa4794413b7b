package conformance

import (
	"math"
	"slices"
	"testing"

	"kiln/asm/target"
	"kiln/gen/check/randomspec"
	"kiln/gen/compiler"
)

// Which rows are paired depends on the batch and the threads, and checkProperties wants the same bits from all.
func TestSkippingZeros(t *testing.T) {
	t.Setenv("KILN_TUNING", "none")
	var subjects []subject
	for _, c := range []struct {
		name, shape, layers string
		mode                compiler.Mode
	}{
		{"dense", "[9]", "dense: {units: 203, activation: relu}, dense: {units: 250}", compiler.Predict},
		{"pointwise", "[3, 5, 7]", "conv: {filters: 123, kernel: 1, activation: relu6}, conv: {filters: 128, kernel: 1}", compiler.Predict},
		{"strided", "[3, 5, 5]", "conv: {filters: 64, kernel: 1, activation: relu}, conv: {filters: 128, kernel: 3, stride: 2, padding: 1}", compiler.Predict},
		{"pooled", "[2, 10, 6]", "conv: {filters: 27, kernel: 1, activation: relu}, maxpool: {kernel: 2}, flatten, dense: {units: 120}", compiler.Predict},
		{"training", "[9]", "dense: {units: 256, activation: relu}, dropout: {rate: 0.3}, dense: {units: 256, activation: relu}, dense: {units: 3}", compiler.Train},
	} {
		net := small(t, c.name, c.shape, c.layers)
		if c.mode == compiler.Predict {
			net.Train = nil
		} else {
			net.Train.Batch = 64
		}
		for _, set := range []target.Set{target.AVX2, target.AVX512} {
			wantAlgorithm(t, net, set, c.mode, "skipping zeros")
		}
		subjects = append(subjects, subject{net, func(t *testing.T, k kernels) {
			checkProperties(t, k)
			t.Run("NaN", k.checkNaNIsNotSkipped)
		}})
	}
	checkWith(t, subjects, compiler.Options{ISAs: kernelSets(), Here: true})
}

// checkNaNIsNotSkipped pairs a good sample with one of NaNs.
func (k kernels) checkNaNIsNotSkipped(t *testing.T) {
	tensors, good, size := randomspec.Weights(k.net, 1), k.inputs(1, 1), k.net.OutputSize()
	got := k.predict(t, tensors, slices.Concat(good, slices.Repeat([]float32{float32(math.NaN())}, len(good))))
	if !slices.Equal(got[:size], k.predict(t, tensors, good)) {
		t.Error("a NaN changes the outputs of another sample")
	}
	if slices.ContainsFunc(got[size:], func(y float32) bool { return !math.IsNaN(float64(y)) }) {
		t.Error("a NaN gives an output that is a number")
	}
}
