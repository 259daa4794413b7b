package describe

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/gen/emit/dataset"
	"kiln/gen/parameters"
	"kiln/runtime/model"
	"kiln/runtime/weights"
	"kiln/spec"
)

const (
	mostSamples  = 4
	longestAsked = 20    // positions of a ragged sample
	budget       = 200e6 // operations, past which the slow oracle gets fewer samples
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
	own := oracle.Widen(tensors)
	var bySize []model.Answers
	for _, size := range net.Sizes() {
		short := oracle.Shortened(size, longestAsked)
		q := questions{whole: size, net: short, weights: own, count: min(max(budget/(1+short.Operations()), 1), mostSamples), int8: tensors.QuantisedLayers() != nil, bf16: bf16}
		var answers model.Answers
		var group sync.WaitGroup
		group.Go(func() { answers.Own = q.own() })
		group.Go(func() { answers.MadeUp = q.madeUp() })
		group.Wait()
		bySize = append(bySize, answers)
	}
	answers := bySize[0]
	answers.OtherSizes = append(answers.OtherSizes, bySize[1:]...)
	return answers, nil
}

// questions are a few samples, put to the oracle.
type questions struct {
	whole, net *spec.Network // as compiled, and no longer than the samples
	count      int
	int8, bf16 bool

	samples []float64
	weights oracle.Tensors
	exact   []model.Expected // without tolerances
}

func (q questions) own() model.Trial {
	trial := model.Trial{Inputs: append(drawInputs(q.whole), q.drawLengths()...)}
	q.samples = q.shortened(trial.Samples(q.count))
	q.exact = q.expect(q.ask(0))
	trial.Outputs = q.allow(tolerance, ownLeastSize, q.leeway())
	return trial
}

func (q questions) madeUp() model.Trial {
	var trial model.Trial
	for _, in := range q.whole.Inputs {
		least, most := 0.0, 1.0
		if in.Mean != nil { // values from 0 to 1 could all look alike once they are scaled
			least, most = mean(in.Mean), mean(in.Mean)+2*mean(in.Std)
		}
		trial.Inputs = append(trial.Inputs, drawInput(q.whole, in, least, most))
	}
	trial.Inputs = append(trial.Inputs, q.drawLengths()...)
	if q.bf16 { // within its tolerance, one number could be right by chance
		q.count = max(q.count, mostSamples/q.net.OutputSize())
	}
	q.samples = q.shortened(trial.Samples(q.count))
	made := makeUp(q.net, q.weights, q.samples)
	q.weights = made.tensors
	q.exact = q.expect(made.pass)
	for _, p := range q.net.Parameters() {
		if draw, drawn := made.draws[p.Name]; drawn {
			trial.Weights = append(trial.Weights, draw)
		}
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

// Inputs returns made-up values that each of a network's inputs takes, at the greatest length.
func Inputs(net *spec.Network) []model.Draw {
	return append(drawInputs(net), drawLengths(net.MaxLength(), net.MaxLength())...)
}

func drawInputs(net *spec.Network) (draws []model.Draw) {
	for _, in := range net.Inputs {
		draws = append(draws, drawInput(net, in, 0, 1))
	}
	return draws
}

// drawInput draws floats between two numbers, and whole numbers among those that the input can take.
func drawInput(net *spec.Network, in *spec.Input, least, most float64) model.Draw {
	if !in.Type.Whole() {
		return between(in.Name, in.Shape.Size(), least, most)
	}
	first, last := randomspec.WholeRange(net, in)
	switch {
	case in.Tokens > 0 || indexing(net)[in.Layer]:
	case in.Type == spec.Uint8: // most likely a picture
		last = math.MaxUint8
	case in.Mean == nil: // it may be a mask, which other values would make overflow
		first, last = 0, 1
	}
	port := dataset.InputPort(in)
	_, greatest := port.Range()
	return model.Draw{Name: in.Name, Size: in.Shape.Size(), Levels: min(last, int(greatest)) - first + 1, From: float32(first), Step: 1}
}

func (q questions) ask(noise float64) *oracle.Pass {
	return oracle.Forward(q.net, q.weights, q.samples, oracle.Options{Noise: noise, OutputsOnly: !mayTie(q.net)})
}

// expect returns a pass's outputs, leaving out the values that follow from a near tie.
func (q questions) expect(exact *oracle.Pass) []model.Expected {
	var doubts *oracle.Pass
	if mayTie(q.net) {
		doubts = spreadTies(q.net, q.weights, q.samples, exact, q.ask(q.largestNoise()))
	}
	var outputs []model.Expected
	for i, o := range q.whole.Outputs {
		output := model.Expected{Name: o.Name, Size: o.Layer.Shape.Size()}
		if doubts != nil {
			for values := range slices.Chunk(q.output(doubts, i), output.Size) {
				output.Doubtful = append(output.Doubtful, spansOfNaN(values))
			}
		}
		output.Sketches = sketches(output, q.output(exact, i))
		outputs = append(outputs, output)
	}
	return outputs
}

func (q questions) largestNoise() float64 {
	if q.bf16 || q.int8 { // a flipped rounding to int8 is of the same order
		return bf16Noise
	}
	return float32Noise
}

func sketches(output model.Expected, values []float64) (all [][]float32) {
	for sample := range slices.Chunk(oracle.Float32s(values), output.Size) {
		all = append(all, output.Sketch(len(all), sample))
	}
	return all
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
		pass := q.ask(noise)
		for i := range q.net.Outputs {
			for sample, sketch := range sketches(q.exact[i], q.output(pass, i)) {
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
