package describe

import (
	"math"
	"slices"

	"kiln/gen/check/oracle"
	"kiln/runtime/model"
	"kiln/spec"
)

// mostSpans bounds what is listed of one output's doubtful values. Those after that are all left out.
const mostSpans = 200

// mayTie reports whether ties must be looked for, which takes the values of every layer.
func mayTie(net *spec.Network) bool { return slices.ContainsFunc(net.Layers, decides) }

// decides reports whether the least change to what a layer reads can make its result jump.
func decides(l *spec.Layer) bool {
	return jumps(l.Activation) || slices.Contains([]spec.Kind{spec.Compare, spec.ArgMax, spec.Where, spec.OneHot}, l.Kind)
}

func jumps(a spec.Activation) bool {
	return a.Name == spec.Step || a.Name == spec.Floor || a.Name == spec.Round
}

// tieFinder finds the values that right kernels may give otherwise than the oracle, since
// they follow from a near tie. It makes the tie's result NaN, which spreads to all that depends on it.
type tieFinder struct {
	pass, noisy *oracle.Pass
	whole       map[*spec.Layer]bool // its values are whole numbers made from others, so they have no error
}

// spreadTies returns a pass like exact, with NaN for each doubtful value. The noisy one shows how far values may stray.
func spreadTies(net *spec.Network, weights oracle.Tensors, samples []float64, exact, noisy *oracle.Pass) *oracle.Pass {
	f := tieFinder{oracle.Begin(net, weights, samples), noisy, map[*spec.Layer]bool{}}
	for _, in := range net.Inputs {
		f.whole[in.Layer] = allWhole(exact.Values[in.Layer])
	}
	redone := map[*spec.Layer]bool{}
	for _, l := range net.Layers {
		fromWhole := !slices.ContainsFunc(l.From, func(from *spec.Layer) bool { return !f.whole[from] })
		wholeSums := allWhole(exact.Sums[l]) && (fromWhole || l.Kind == spec.Compare || l.Kind == spec.ArgMax || l.Kind == spec.OneHot)
		f.whole[l] = jumps(l.Activation) || wholeSums && allWhole(exact.Values[l])
		redone[l] = decides(l) || slices.ContainsFunc(l.From, func(from *spec.Layer) bool { return redone[from] })
		if !redone[l] {
			f.pass.Values[l] = exact.Values[l]
			continue
		}
		f.pass.Run(l)
		doubtful := f.kindInDoubt(l)
		sums, values := f.pass.Sums[l], slices.Clone(f.pass.Values[l])
		doubt := 0.0
		if jumps(l.Activation) && !wholeSums {
			doubt = strayOf(sums, noisy.Sums[l])
		}
		for i, sum := range sums {
			if math.IsNaN(sum) || doubtful(i) || doubt > 0 && distanceToJump(l.Activation, sum) < doubt {
				values[i] = math.NaN()
			}
		}
		f.pass.Values[l] = values
	}
	return f.pass
}

// kindInDoubt returns a test of whether one of a layer's results could be another.
func (f tieFinder) kindInDoubt(l *spec.Layer) func(i int) bool {
	nearZero := func(values []float64, doubt float64) func(int) bool {
		return func(i int) bool { return !(math.Abs(values[i]) >= doubt) }
	}
	switch l.Kind {
	case spec.Compare:
		return nearZero(f.runAs(l, spec.Sub, 2), f.stray(l.From[0])+f.stray(l.From[1]))
	case spec.Where:
		return nearZero(f.runAs(l, spec.Broadcast, 1), f.stray(l.From[0]))
	case spec.ArgMax:
		return nearZero(leads(f.pass.Values[l.From[0]], l.Inputs[0], l.Axis), 2*f.stray(l.From[0]))
	case spec.OneHot:
		x, size, doubt := f.pass.Values[l.From[0]], l.Inputs[0].Size(), f.stray(l.From[0])
		return func(i int) bool {
			return !(distanceToJump(spec.Activation{Name: spec.Floor}, x[i/l.Shape.Size()*size+i%size]) >= doubt)
		}
	}
	return func(int) bool { return false }
}

// runAs returns what another kind of layer makes of a layer's first inputs.
func (f tieFinder) runAs(l *spec.Layer, kind spec.Kind, inputs int) []float64 {
	other := &spec.Layer{Kind: kind, From: l.From[:inputs], Inputs: l.Inputs[:inputs], Shape: l.Shape, Ragged: l.Ragged}
	f.pass.Run(other)
	return f.pass.Values[other]
}

// stray bounds the error that kernels may have in a layer's values.
func (f tieFinder) stray(l *spec.Layer) float64 {
	if f.whole[l] {
		return 0
	}
	return strayOf(f.pass.Values[l], f.noisy.Values[l])
}

func strayOf(values, noisy []float64) float64 {
	stray := math.SmallestNonzeroFloat32
	for i, x := range values {
		if bound := margin*math.Abs(x-noisy[i]) + closeTolerance/10*math.Abs(x); bound > stray && !math.IsInf(bound, 0) {
			stray = bound
		}
	}
	return stray
}

func distanceToJump(a spec.Activation, x float64) float64 {
	switch a.Name {
	case spec.Floor:
		return math.Abs(x - math.Round(x))
	case spec.Round:
		return math.Abs(x - math.Floor(x) - 0.5)
	}
	return math.Abs(x)
}

// leads returns, for each line along an axis, how far its largest value is above the next.
func leads(values []float64, shape spec.Shape, axis int) []float64 {
	stride := shape[axis+1:].Size()
	result := make([]float64, len(values)/shape[axis])
	for line := range result {
		first, second := math.Inf(-1), math.Inf(-1)
		for position := range shape[axis] {
			x := values[(line/stride*shape[axis]+position)*stride+line%stride]
			first, second = max(first, x), max(second, min(first, x))
		}
		result[line] = first - second
	}
	return result
}

func allWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return x != math.Floor(x) || math.Abs(x) > spec.MaxWhole })
}

// spansOfNaN lists the runs of NaN in some values.
func spansOfNaN(values []float64) (spans []model.Span) {
	for i, x := range values {
		switch last := len(spans) - 1; {
		case !math.IsNaN(x):
		case last >= 0 && spans[last][1] == i:
			spans[last][1]++
		case len(spans) == mostSpans:
			return append(spans, model.Span{i, len(values)})
		default:
			spans = append(spans, model.Span{i, i + 1})
		}
	}
	return spans
}
