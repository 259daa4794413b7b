package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kiln/asm/target"
	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/gen/compiler"
	"kiln/runtime/child/trial"
	"kiln/runtime/weights"
	"kiln/spec"
)

// The fast inner product adds inputs to weights, so it could lose the digits of either.
func TestFastInnerProduct(t *testing.T) {
	t.Setenv("KILN_TUNING", "zen")
	var subjects []subject
	for _, c := range []struct {
		name, shape, layer string
		share              float64 // of a sample's largest output
	}{
		{"dense", "[1000]", "dense: {units: 400, bias: false}", 3e-6},
		{"pointwise", "[160, 4, 10]", "maxpool: {kernel: 1}, conv: {filters: 320, kernel: 1, bias: false}", 3e-6},
		{"winograd", "[192, 600]", "conv: {filters: 128, kernel: 3, padding: 1, bias: false}", 3e-5},
	} {
		net := small(t, c.name, c.shape, c.layer)
		net.Train = nil
		wantFastInner(t, net, compiler.Predict)
		subjects = append(subjects, subject{net, func(t *testing.T, k kernels) {
			k.checkUnevenValues(t, c.share)
			k.checkSamplesApart(t)
		}})
	}
	net := small(t, "training", "[2, 10, 10]", "conv: {filters: 96, kernel: 1, activation: tanh}, conv: {filters: 128, kernel: 1}")
	net.Train.Batch = 8
	wantFastInner(t, net, compiler.Train)
	subjects = append(subjects, subject{net, checkProperties})
	if slices.Contains(kernelSets(), target.AVX512.Name) {
		checkWith(t, subjects, compiler.Options{ISAs: []string{target.AVX512.Name}, Here: true})
	}
}

// Each output of a diagonal matrix must keep its own digits, however large the other inputs are.
func TestSparseWeightsTakePlainSums(t *testing.T) {
	t.Setenv("KILN_TUNING", "zen")
	const size = 512
	net := small(t, "diagonal", "[512]", "dense: {units: 512, bias: false}")
	net.Train = nil
	wantFastInner(t, net, compiler.Predict)
	diagonal, input := make([]float32, size*size), make([]float32, size)
	for i := range input {
		diagonal[i*size+i], input[i] = 1, float32(math.Pow(10, float64(i%7-2)))/3
	}
	tensors := weights.Tensors{"dense1.weight": {Shape: []int{size, size}, Data: diagonal}}
	checkAll(t, []subject{{net, func(t *testing.T, k kernels) {
		if got := k.predict(t, tensors, input); !slices.Equal(got, input) {
			t.Errorf("the outputs start %v, want %v", got[:7], input[:7])
		}
	}}})
}

func wantFastInner(t *testing.T, net *spec.Network, mode compiler.Mode) {
	t.Helper()
	wantAlgorithm(t, net, target.AVX512.Tuned("zen"), mode, "fast inner product")
}

func (k kernels) predict(t *testing.T, tensors weights.Tensors, input []float32) []float32 {
	t.Helper()
	return k.run(t, trial.Job{Mode: trial.Predict, Weights: tensors, Batches: []trial.Batch{{Input: input}}}).Batches[0].Output
}

// checkUnevenValues changes normal inputs by their channel, and weights by their channel and filter.
func (k kernels) checkUnevenValues(t *testing.T, share float64) {
	same := func(x float64, _ int) float64 { return x }
	decades := func(i int) float64 { return math.Pow(10, float64(i*7%13-6)) }
	for _, c := range []struct {
		name                   string
		input, channel, filter func(x float64, i int) float64
	}{
		{"normal", same, same, same},
		{"a large offset", func(x float64, _ int) float64 { return x + 1000 }, same, same},
		{"positive weights", same, func(w float64, _ int) float64 { return math.Abs(w) }, same},
		{"rectified", func(x float64, _ int) float64 { return max(x-1, 0) }, same, same},
		{"outlying channels", func(x float64, i int) float64 { return x * (1 + 49*oneIf(i%61 == 7)) }, same, same},
		{"channels in other units", func(x float64, i int) float64 { return x * decades(i) }, func(w float64, i int) float64 { return w / decades(i) }, same},
		{"large channels that nothing reads", func(x float64, i int) float64 { return x + 1e9*oneIf(i%5 == 0) }, func(w float64, i int) float64 { return w * oneIf(i%5 != 0) }, same},
		{"filters in other units", same, same, func(w float64, i int) float64 { return w * decades(i) }},
		{"huge", func(x float64, _ int) float64 { return x * 1e30 }, same, same},
		{"tiny", func(x float64, _ int) float64 { return x * 1e-25 }, same, same},
	} {
		tensors, random := randomspec.Weights(k.net, 1), rand.New(rand.NewPCG(1, 2))
		w := tensors[k.net.Output().Name+".weight"]
		filters, channels := w.Shape[0], w.Shape[1]
		for i, x := range w.Data {
			w.Data[i] = float32(c.filter(c.channel(float64(x), i/(len(w.Data)/filters/channels)%channels), i/(len(w.Data)/filters)))
		}
		input := make([]float32, k.net.InputSize())
		for i := range input {
			input[i] = float32(c.input(random.NormFloat64(), i/(len(input)/channels)))
		}
		got, want := oracle.Float64s(k.predict(t, tensors, input)), oracle.Predict(k.net, oracle.Widen(tensors), input)
		for i := range want { // each filter in its own units
			unit := c.filter(1, i/(len(want)/filters))
			got[i], want[i] = got[i]/unit, want[i]/unit
		}
		if err := near(c.name, got, want, share*peak(want)); err != nil {
			t.Error(err)
		}
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// checkSamplesApart puts a sample among zeros, huge values, an infinity and a NaN.
func (k kernels) checkSamplesApart(t *testing.T) {
	tensors, sample, size := randomspec.Weights(k.net, 1), k.inputs(1, 1), k.net.OutputSize()
	all := func(x float64) []float32 { return slices.Repeat([]float32{float32(x)}, len(sample)) }
	batch := slices.Concat(all(0), all(1e20), sample, all(math.Inf(1)), all(math.NaN()), sample)
	got, alone := slices.Collect(slices.Chunk(k.predict(t, tensors, batch), size)), k.predict(t, tensors, sample)
	if !slices.Equal(got[2], alone) || !slices.Equal(got[5], alone) {
		t.Error("a sample's outputs depend on the others in its batch")
	}
	if !slices.Equal(got[0], make([]float32, size)) {
		t.Error("zeros do not give zeros")
	}
	if slices.ContainsFunc(slices.Concat(got[3], got[4]), func(y float32) bool { return math.Abs(float64(y)) <= math.MaxFloat32 }) {
		t.Error("an infinity or a NaN gives a finite output")
	}
}
