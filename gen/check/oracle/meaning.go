package oracle

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"kiln/runtime/weights"
	"kiln/spec"
)

// Meaning returns what the values of a network's main output are, and stay however it is trained.
// A map with a distribution at each position holds Probabilities, since the whole does not sum to 1.
// It reads only the weights of frozen layers, which may be missing.
//
// Exporters spell probabilities in many ways, so it goes by values and not by
// patterns: it lets the layers that can learn give anything, and watches what
// the layers after them make of that.
func Meaning(net *spec.Network, tensors weights.Tensors) spec.Meaning {
	return lastingMeaning(net, widening(tensors))
}

// FinalMeaning is Meaning for weights that will not change. Learned weights can
// keep logits between 0 and 1 by chance, so only a sum of 1 counts as their doing.
func FinalMeaning(net *spec.Network, tensors weights.Tensors) spec.Meaning {
	meaning := Meaning(net, tensors)
	if shape := net.Output().Shape; meaning.SumsToOne() || shape.Size() > shape[0] { // weights do not make a whole map sum to 1
		return meaning
	}
	if headOf(net, widening(tensors), func(*spec.Layer) bool { return true }).meaning() == spec.Distribution {
		return spec.Distribution
	}
	return meaning
}

// lookup returns a tensor's values, or nothing if they are unknown.
type lookup func(name string) []float64

func widening(tensors weights.Tensors) lookup {
	return func(name string) []float64 { return Float64s(tensors[name].Data) }
}

func lastingMeaning(net *spec.Network, tensor lookup) spec.Meaning {
	meaning := headOf(net, tensor, func(*spec.Layer) bool { return false }).meaning()
	if meaning.SumsToOne() || !slices.ContainsFunc(net.Layers, isFrozen) {
		return meaning
	}
	return cmp.Or(headOf(net, tensor, isFrozen).meaning(), meaning)
}

func isFrozen(l *spec.Layer) bool { return l.Frozen }

// head is the end of a network: the layers whose function is known, and the
// free ones that they read, whose values before the activation could be any.
type head struct {
	*Pass
	layers []*spec.Layer // in order of execution
	free   map[*spec.Layer]bool
}

// headOperations bounds the work of one trial. Layers further back are free.
const headOperations = 4e6

// headOf goes back through layers without weights, and those whose weights are fixed.
func headOf(net *spec.Network, tensor lookup, fixed func(*spec.Layer) bool) head {
	h := head{free: map[*spec.Layer]bool{}, Pass: &Pass{
		Samples: 1, Sums: map[*spec.Layer][]float64{}, Values: map[*spec.Layer][]float64{}, net: net, weights: Tensors{},
	}}
	needed, operations := map[*spec.Layer]bool{net.Output(): true}, 0
	for _, l := range slices.Backward(net.Layers) {
		if !needed[l] {
			continue
		}
		h.layers, operations = append(h.layers, l), operations+l.Operations()
		h.free[l] = operations > headOperations
		for _, p := range l.Parameters() {
			if !h.free[l] && fixed(l) {
				h.weights[p.Name] = tensor(p.Name)
			}
			h.free[l] = len(h.weights[p.Name]) == 0
		}
		for _, from := range l.From {
			needed[from] = needed[from] || !h.free[l]
		}
	}
	for _, in := range net.Inputs {
		if needed[in.Layer] {
			h.layers, h.free[in.Layer] = append(h.layers, in.Layer), true
		}
	}
	slices.Reverse(h.layers)
	return h
}

// try returns the outputs when free values are normally distributed, times scale,
// about a centre that is drawn for each channel.
func (h head) try(random *rand.Rand, scale float64, centres []float64) []float64 {
	for _, l := range h.layers {
		if !h.free[l] {
			h.run(l)
			continue
		}
		shape, activation := l.Shape, l.Activation
		sums := make([]float64, shape.Size())
		for channel := range slices.Chunk(sums, pixels(shape)) {
			centre := centres[random.IntN(len(centres))]
			for i := range channel {
				channel[i] = scale * (centre + random.NormFloat64())
			}
		}
		if l.Kind == spec.Source {
			makeValid(h.net.InputOf(l), sums)
		}
		h.Values[l] = activate(activation, shape, sums)
	}
	return h.Values[h.net.Output()]
}

// makeValid turns values into whole numbers, if an input takes no others and hands them on as they are.
func makeValid(in *spec.Input, values []float64) {
	for i := 0; in.Type.Whole() && in.Mean == nil && i < len(values); i++ {
		if values[i] = math.Trunc(values[i]); in.Tokens > 0 {
			values[i] = math.Mod(math.Abs(values[i]), float64(in.Tokens))
		}
	}
}

func (h head) meaning() spec.Meaning {
	if h.net.MainOutput().Type.Whole() {
		return spec.Scores
	}
	random, shape := rand.New(rand.NewPCG(1, 1)), h.net.Output().Shape
	rounds := min(max(1024/shape.Size(), 1), 16)
	sums, logSums := shape.Size() > 1, shape.Size() > 1
	// Sums are judged on moderate values, where a divisor's guard against zero does not show.
	defined := 0
	for range rounds {
		outputs, total, expTotal := h.try(random, 1, []float64{0}), 0.0, 0.0
		for _, y := range outputs {
			total, expTotal = total+y, expTotal+math.Exp(y)
		}
		if total != 0 && !math.IsNaN(total) { // 0 / 0 says nothing
			sums, logSums, defined = sums && isOne(total), logSums && isOne(expTotal), defined+1
		}
		if !logSums && !bounded(outputs) {
			return spec.Scores
		}
	}
	switch {
	case defined == 0:
		return spec.Scores
	case logSums:
		return spec.LogDistribution
	}
	// Bounds are tried with extremes, also of one sign, which a pool would otherwise hide.
	for range rounds {
		for _, scale := range []float64{1, 1e6} {
			for _, centres := range [][]float64{{0}, {-8}, {8}, {-8, 8}} {
				if !bounded(h.try(random, scale, centres)) {
					return spec.Scores
				}
			}
		}
	}
	if sums {
		return spec.Distribution
	}
	return spec.Probabilities
}

// slack allows for constants such as a third, rounded to float32 or to a few digits.
const slack = 1e-4

func isOne(x float64) bool { return math.Abs(x-1) <= slack }

// bounded passes a NaN, which is an overflow in a spelling such as exp(x) / sum(exp(x)).
func bounded(values []float64) bool {
	return !slices.ContainsFunc(values, func(y float64) bool { return y < -slack || y > 1+slack })
}
