package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kiln/asm/target"
	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/gen/compiler"
	"kiln/gen/emit/describe"
	"kiln/gen/parameters"
	"kiln/runtime/child/trial"
	"kiln/runtime/engine"
	"kiln/runtime/model"
	"kiln/runtime/weights"
	"kiln/spec"
)

func int8Sets() compiler.Options {
	return compiler.Options{ISAs: kernelSets("avxvnni", "avx512vnni", "neondot")}
}

// quantised makes most of a network's layers int8, with ranges that clip their largest inputs.
func quantised(net *spec.Network, seed uint64) subject {
	return quantisedWhere(net, seed, func(random *rand.Rand) bool { return random.IntN(5) > 0 })
}

func quantisedWhere(net *spec.Network, seed uint64, wanted func(*rand.Rand) bool) subject {
	net.Train = nil
	tensors, random := randomspec.Weights(net, seed), rand.New(rand.NewPCG(seed, 8))
	pass := oracle.Forward(net, oracle.Widen(tensors), oracle.Float64s(randomspec.Inputs(net, 4, seed)), oracle.Options{})
	var chosen []*spec.Layer
	for _, layer := range net.Layers {
		if layer.Quantisable() && (tensors.QuantisedLayers() == nil || wanted(random)) {
			_, steps := layer.InputSteps()
			// An irregular factor keeps inputs off the ties between two steps.
			parameters.Quantise(tensors, layer, float32((0.7+0.2*random.Float64())*peak(pass.Values[layer.From[0]])/float64(steps)))
			chosen = append(chosen, layer)
		}
	}
	for _, layer := range parameters.Shortcuts(net, chosen) {
		parameters.ShareInput(tensors, layer)
		tensors[layer.ParameterName(spec.ShortcutScale)].Data[0] *= 1.25 // so that it cannot be taken for the input's
	}
	parameters.Mark(net, tensors)
	checks := []func(*testing.T, kernels){roundedOutputs(net, tensors), knownAnswers(net, tensors, false)}
	return subject{net, func(t *testing.T, k kernels) {
		for _, check := range checks {
			check(t, k)
		}
	}}
}

func TestRandomNetworksInInt8(t *testing.T) {
	var subjects []subject
	for _, seed := range seedsOf(t, *narrowSeeds) {
		subjects = append(subjects, quantised(randomspec.Network(seed), seed))
	}
	for _, seed := range seedsOf(t, *narrowGraphSeeds) {
		subjects = append(subjects, quantised(randomspec.Graph(seed), seed))
	}
	for _, seed := range seedsOf(t, *narrowSequenceSeeds) {
		subjects = append(subjects, quantised(randomspec.Sequence(seed), seed))
	}
	sets := kernelSets()
	for some := range slices.Chunk(subjects, 25) {
		checkWith(t, some, int8Sets())
		t.Run("imitated", func(t *testing.T) { checkWith(t, some, compiler.Options{Calibrate: true, ISAs: sets[len(sets)-1:]}) })
	}
}

// roundedOutputs holds each sample to float32's tolerance, unless one of its
// values lies so near a tie between two steps that noise rounds it the other way.
func roundedOutputs(net *spec.Network, tensors weights.Tensors) func(*testing.T, kernels) {
	const most = 37
	input, size := randomspec.Inputs(net, most, 0), net.OutputSize()
	run := func(noise float64) *oracle.Pass {
		return oracle.Forward(net, oracle.Widen(tensors), oracle.Float64s(input), oracle.Options{Noise: noise})
	}
	exact := run(0)
	want, of := exact.Output(), func(values []float64, sample int) []float64 { return values[sample*size:][:size] }
	allowed, flipped := slices.Repeat([]float64{tolerance * peak(want)}, most), allowance(want, run(100*float32Noise).Output())
	for _, noisy := range []*oracle.Pass{run(float32Noise), run(-float32Noise)} {
		for layer, sums := range exact.Sums {
			strict := tolerance / 3 * peak(sums)
			for i, sum := range sums {
				if (layer.Int8 || layer.RoundedBy != nil) && math.Abs(noisy.Sums[layer][i]-sum) > strict {
					allowed[i/layer.Shape.Size()] = flipped
				}
			}
		}
	}
	return func(t *testing.T, k kernels) {
		job := trial.Job{Mode: trial.Predict, Weights: tensors}
		for _, count := range []int{1, most, 2, 16} {
			job.Batches = append(job.Batches, trial.Batch{Input: input[:count*net.InputSize()]})
		}
		for _, job.Options.Threads = range []int{1, 3} {
			for _, batch := range k.run(t, job).Batches {
				got := oracle.Float64s(batch.Output)
				for i := range len(got) / size {
					name := fmt.Sprintf("on %d threads, sample %d of %d", job.Options.Threads, i, len(got)/size)
					if err := near(name, of(got, i), of(want, i), allowed[i]); err != nil {
						t.Fatal(err)
					}
				}
			}
		}
	}
}

// remote makes kernels a model.Engine.
type remote struct {
	kernels
	t       *testing.T
	tensors weights.Tensors
}

func (r remote) Forward(dst, src []float32) error {
	copy(dst, r.run(r.t, trial.Job{Mode: trial.Predict, Weights: r.tensors, Batches: []trial.Batch{{Input: src}}}).Batches[0].Output)
	return nil
}

func (r remote) ISA() string { return r.isa }

func (remote) Close() {}

// knownAnswers is the self-test of a built binary.
func knownAnswers(net *spec.Network, tensors weights.Tensors, bf16 bool) func(*testing.T, kernels) {
	answers, answersErr := describe.Answers(net, tensors, bf16)
	return func(t *testing.T, k kernels) {
		if answersErr != nil {
			t.Fatal(answersErr)
		}
		for name, trial := range map[string]model.Trial{"its own": answers.Own, "made-up": answers.MadeUp} {
			worst, err := trial.Check(remote{k, t, trial.Tensors(tensors)}, 17)
			if err != nil {
				t.Errorf("with %s weights, %v", name, err)
			}
			t.Logf("with %s weights, the self-test uses %.2f of its tolerance", name, worst)
		}
	}
}

// With scales of 1 every result is a whole number, rounded once to float32. Runs of
// the largest products would saturate 16 bits, and halves show which way ties round.
func TestEveryKernelSetGivesTheSameIntegerSums(t *testing.T) {
	var subjects []subject
	for i, layer := range [][2]string{
		{"[131]", "{dense: {units: 19, bias: false}}"},
		{"[3, 9, 11]", "{conv: {filters: 6, kernel: 3, padding: 1, bias: false}}"},
		{"[37, 6, 7]", "{conv: {filters: 40, kernel: 3, padding: 1, stride: [1, 2], bias: false}}"},
		{"[37, 7, 11]", "{conv: {filters: 40, kernel: 3, padding: 1, stride: [3, 4], bias: false}}"},
		{"[130, 5, 7]", "{conv: {filters: 35, kernel: 3, padding: 1, bias: false}}"}, // these skip their padding
		{"[130, 9, 4]", "{conv: {filters: 19, kernel: 3, padding: 2, stride: [2, 3], dilation: [1, 2], bias: false}}"},
		{"[64, 12, 9]", "{conv: {filters: 96, kernel: 3, padding: 1, groups: 2, bias: false}}"},
		{"[64, 5, 7]", "{conv: {filters: 64, kernel: 3, stride: 2, groups: 16, bias: false}}"}, // groups that share a vector
		{"[18, 5, 7]", "{conv: {filters: 39, kernel: 2, groups: 3, bias: false}}"},             // and a word
		// Winograd's sums keep 26 bits at most of these depths, and at the last only about the inputs' middle.
		{"[63, 12, 15]", "{conv: {filters: 65, kernel: 3, padding: 1, bias: false}}"},
		{"[115, 16, 16]", "{conv: {filters: 48, kernel: 3, bias: false, padding: 1}}"},
		{"[229, 16, 16]", "{conv: {filters: 32, kernel: 3, bias: false, padding: 1}}"},
	} {
		for j, before := range []string{"", "relu, "} {
			net := parse(t, fmt.Sprintf("sums%d%d", i, j), fmt.Sprintf("input: {shape: %s}\nlayers: [%s%s]", layer[0], before, layer[1]))
			net.Output().Int8 = true
			subjects = append(subjects, subject{net, checkIntegerSums})
		}
	}
	checkWith(t, subjects, int8Sets())
}

func checkIntegerSums(t *testing.T, k kernels) {
	layer, random := k.net.Output(), rand.New(rand.NewPCG(1, 1))
	draw := func(count int, choices ...float32) (values []float32) {
		for len(values) < count {
			values = append(values, slices.Repeat([]float32{choices[random.IntN(len(choices))]}, 1+random.IntN(40))...)
		}
		return values[:count]
	}
	weight := layer.Parameters()[0]
	tensors := weights.Tensors{weight.Name: {Shape: weight.Shape, Data: draw(weight.Shape.Size(), 127, 127, -127, -127, 1, 0), Int8: true}}
	parameters.SetScales(tensors, layer, slices.Repeat([]float32{1}, layer.Shape[0]), 1)
	input := draw(min(17, 2+20_000/k.net.InputSize())*k.net.InputSize(), 255, 1e30, -1e30, -128, 0.5, 1.5, -2.5, 126.5)
	// Two filters and two samples give the largest sums that there can be.
	depth := weight.Shape[1:].Size()
	copy(tensors[weight.Name].Data, slices.Concat(draw(depth, 127), draw(depth, -127)))
	copy(input, slices.Concat(draw(k.net.InputSize(), 255), draw(k.net.InputSize(), -128)))
	got := k.run(t, trial.Job{Mode: trial.Predict, Weights: tensors, Batches: []trial.Batch{{Input: input}}})
	want := oracle.Predict(k.net, oracle.Widen(tensors), input)
	for i, sum := range want {
		want[i] = float64(float32(sum))
	}
	expect(t, "the sums", got.Batches[0].Output, want, k.floatShare(t, depth))
}

// floatShare is the error that sums of some depth may have. It is 0 unless the kernel set makes them
// in float32, and then by one of Winograd's algorithms or past the whole numbers that float32 holds.
func (k kernels) floatShare(t *testing.T, depth int) float64 {
	set, _ := target.Named(k.isa)
	tuning, err := engine.Tuning()
	if err != nil {
		t.Fatal(err)
	}
	program, err := compiler.Plan(k.net, set.Tuned(tuning), compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(program.String(), "; int8") {
		return 0
	}
	if set.VNNI || set.SDOT {
		t.Errorf("%s does not multiply bytes:\n%v", k.isa, program)
	}
	switch {
	case strings.Contains(program.String(), "Winograd") || strings.Contains(program.String(), "fast inner"):
		return 1e-5
	case 255*127*depth > 1<<24: // each term may be rounded
		return float64(depth) * 0x1p-24
	}
	return 0
}
