package describe

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"kiln/gen/check/oracle"
	"kiln/gen/parameters"
	"kiln/runtime/model"
	"kiln/runtime/weights"
	"kiln/spec"
)

const (
	mostSamples = 4
	budget      = 200e6 // operations, past which the slow oracle gets fewer samples
)

// Tolerances are shares of the largest number in an output's sketches.
const (
	tolerance      = 1e-3 // leaves room for float32 rounding through any deep network
	closeTolerance = 1e-4 // where noise shows what more is needed

	ownLeastSize    = 1e-2 // an output near zero may be a difference of larger terms, and have their error
	madeUpLeastSize = 1e-30
)

// Beyond that, kernels are allowed a few times what noise in every layer does to the oracle's own answers.
const (
	float32Noise = 5e-6 // in int8, it flips every rounding that float32's errors could
	bf16Noise    = 0x1p-8
	margin       = 5
	bf16Margin   = 3 // its noise is the most that a rounding can do, and is in every layer
	leastMoves   = 8 // numbers to see disturbed, lest all of them move little by chance
)

// Answers returns known answers for the self-test, without their Hash. They
// come from the oracle, which shares no code with the kernels.
func Answers(net *spec.Network, tensors weights.Tensors, bf16 bool) (model.Answers, error) {
	if err := parameters.Check(net, tensors); err != nil {
		return model.Answers{}, err
	}
	q := questions{net: net, count: min(max(budget/(1+net.Operations()), 1), mostSamples), int8: tensors.QuantisedLayers() != nil, bf16: bf16}
	return model.Answers{Own: q.own(tensors), MadeUp: q.madeUp()}, nil
}

// questions are a few samples, put to the oracle.
type questions struct {
	net        *spec.Network
	count      int
	int8, bf16 bool

	samples []float64
	weights oracle.Tensors
	exact   []model.Expected // without tolerances
}

func (q questions) own(tensors weights.Tensors) model.Trial {
	trial := model.Trial{Inputs: []model.Draw{between("input", q.net.InputSize(), 0, 1)}}
	q.samples, q.weights = oracle.Float64s(trial.Samples(q.count)), oracle.Widen(tensors)
	q.exact = q.ask(0)
	trial.Outputs = q.allow(tolerance, ownLeastSize, q.leeway())
	return trial
}

func (q questions) madeUp() model.Trial {
	in := q.net.Input()
	input := between("input", in.Shape.Size(), 0, 1)
	if in.Mean != nil { // values from 0 to 1 could all look alike once they are scaled
		input = between("input", in.Shape.Size(), mean(in.Mean), mean(in.Mean)+2*mean(in.Std))
	}
	trial := model.Trial{Inputs: []model.Draw{input}}
	if q.bf16 { // within its tolerance, one number could be right by chance
		q.count = max(q.count, mostSamples/q.net.Output().Shape.Size())
	}
	q.samples = oracle.Float64s(trial.Samples(q.count))
	made := makeUp(q.net, q.samples)
	q.weights, q.exact = made.tensors, sketches(made.pass)
	for _, p := range q.net.Parameters() {
		trial.Weights = append(trial.Weights, made.draws[p.Name])
	}
	switch {
	case made.ties:
		trial.Outputs = q.allow(tolerance, madeUpLeastSize, q.leeway())
	case q.int8: // noise would flip the roundings that were chosen so that kernels do not
		trial.Outputs = q.allow(tolerance, madeUpLeastSize, nil)
	default:
		trial.Outputs = q.allow(closeTolerance, madeUpLeastSize, q.moved(float32Noise, false))
	}
	return trial
}

func (q questions) ask(noise float64) []model.Expected {
	return sketches(oracle.Forward(q.net, q.weights, q.samples, oracle.Options{Noise: noise}))
}

func sketches(pass *oracle.Pass) []model.Expected {
	output := model.Expected{Size: len(pass.Output()) / pass.Samples}
	for values := range slices.Chunk(oracle.Float32s(pass.Output()), output.Size) {
		output.Sketches = append(output.Sketches, model.Sketch(values))
	}
	return []model.Expected{output}
}

// leeway is what roundings to int8 that go the other way may do to each output.
func (q questions) leeway() []float64 {
	if !q.int8 {
		return nil
	}
	moved := q.moved(float32Noise, true)
	// Later roundings can hide a few flips, and yet not the kernels' own.
	movedByMore := sync.OnceValue(func() []float64 { return q.moved(40*float32Noise, true) })
	for i, output := range q.exact {
		if moved[i] < 3*tolerance*max(largest(output), ownLeastSize) {
			moved[i] = max(moved[i], movedByMore()[i])
		}
	}
	return moved
}

// allow returns the exact answers with their tolerances, given what noise moved them by, if anything.
func (q questions) allow(share, leastSize float64, moved []float64) []model.Expected {
	outputs := slices.Clone(q.exact)
	allowed := func(i int, moved float64) float32 {
		return float32(coarse(share*max(largest(outputs[i]), leastSize) + moved))
	}
	for i := range outputs {
		outputs[i].Tolerance = allowed(i, 0)
	}
	for i, moved := range moved {
		outputs[i].Tolerance = allowed(i, margin*moved)
	}
	if q.bf16 {
		for i, moved := range q.moved(bf16Noise, true) {
			outputs[i].BF16Tolerance = allowed(i, bf16Margin*moved)
		}
	}
	return outputs
}

func largest(output model.Expected) float64 {
	all := slices.Concat(output.Sketches...)
	return float64(max(slices.Max(all), -slices.Min(all)))
}

// moved returns how far noise takes each output from the exact one. Where that makes most of a
// tolerance it is thorough, and tries the opposite noise too, which flips the other roundings.
func (q questions) moved(noise float64, thorough bool) []float64 {
	farthest, fewest := make([]float64, len(q.exact)), math.MaxInt
	for _, output := range q.exact {
		fewest = min(fewest, output.Size*q.count)
	}
	rounds := 1
	if thorough {
		rounds = 2 * ((leastMoves-1)/(2*fewest) + 1)
	}
	for range rounds {
		for i, output := range q.ask(noise) {
			for sample, sketch := range output.Sketches {
				farthest[i] = max(farthest[i], model.Distance(sketch, q.exact[i].Sketches[sample]))
			}
		}
		noise *= -1.1
	}
	return farthest
}

// coarse keeps three digits, so that the last bits of one processor's arithmetic do not reach generated files.
func coarse(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return rounded
}
