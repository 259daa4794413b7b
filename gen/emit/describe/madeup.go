package describe

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"kiln/gen/check/oracle"
	"kiln/runtime/model"
	"kiln/spec"
)

// maker makes up weights under which every layer counts: it runs the layers in
// turn, and draws each one's so that its sums are near 1 in size, where no
// activation is saturated.
type maker struct {
	pass     *oracle.Pass
	ties     bool // an int8 layer has a rounding that could go either way
	draws    map[string]model.Draw
	tensors  oracle.Tensors
	kept     map[*spec.Layer]bool    // it keeps the network's own tensors
	positive map[*spec.Layer]bool    // its values reach a logarithm, a root or a division
	gain     map[*spec.Layer]float64 // the slope of what its values pass through next; 0 if unknown
}

// makeUp returns the weights' draws and values, and the pass that they give.
func makeUp(net *spec.Network, own oracle.Tensors, samples []float64) *maker {
	m := &maker{draws: map[string]model.Draw{}, tensors: maps.Clone(own), kept: indexing(net)}
	m.lookAhead(net)
	m.pass = oracle.Begin(net, m.tensors, samples)
	keepsAll := mayTie(net)
	for _, l := range net.Layers {
		if m.run(l); !keepsAll {
			m.pass.Forget(l)
		}
	}
	return m
}

func (m *maker) run(l *spec.Layer) {
	if len(l.Parameters()) == 0 || m.kept[l] {
		m.pass.Run(l)
		return
	}
	m.draw(l, 1)
	m.pass.Run(l)
	// A few units can all lean below zero by chance, and a relu would then pass nothing.
	if sums := m.pass.Real(l, m.pass.Sums[l]); !m.positive[l] && mean(sums) < -oracle.Size(sums)/4 {
		m.draw(l, -1)
		m.pass.Run(l)
	}
}

// indexing returns the layers whose values become indices, which other weights would make invalid.
func indexing(net *spec.Network) map[*spec.Layer]bool {
	found := map[*spec.Layer]bool{}
	for _, l := range slices.Backward(net.Layers) {
		passesOn := found[l] && l.Kind != spec.ArgMax && l.Kind != spec.Compare // those are in range whatever they read
		for i, from := range l.From {
			found[from] = found[from] || passesOn || l.Kind == spec.OneHot || l.Kind == spec.Embedding || l.Kind == spec.Gather && i == 1
		}
	}
	return found
}

func (m *maker) lookAhead(net *spec.Network) {
	m.positive, m.gain = map[*spec.Layer]bool{}, map[*spec.Layer]float64{}
	for _, l := range slices.Backward(net.Layers) {
		switch a := l.Activation; a.Name {
		case spec.Log, spec.Sqrt, spec.Reciprocal:
			m.positive[l] = true
		case spec.Linear:
			m.gain[l] = cmp.Or(m.gain[l], 1) * math.Abs(a.Alpha)
		case spec.Sigmoid, spec.HardSigmoid: // their slope is small
			m.positive[l], m.gain[l] = false, 0.5
		case "", spec.Clip:
		default:
			m.positive[l], m.gain[l] = false, 1
		}
		for i, from := range l.From {
			m.positive[from] = m.positive[from] || m.positive[l] && l.Kind != spec.Mul || l.Kind == spec.Div && i == 1
			if from.Kind == spec.Tensor && l.Kind == spec.Compare { // other values might never be met
				m.kept[from] = true
			}
			if len(l.Parameters()) == 0 {
				m.gain[from] = max(m.gain[from], m.gain[l])
			}
			if l.Kind == spec.MatMul && i == 1 { // its terms add up as a dense layer's do
				m.gain[from] = max(m.gain[from], math.Sqrt(float64(l.Inputs[0][len(l.Inputs[0])-1])))
			}
		}
	}
}

// draw chooses a layer's tensors. A sign of -1 negates its sums.
func (m *maker) draw(l *spec.Layer, sign float64) {
	var input []float64
	if l.Kind != spec.Tensor {
		input = m.pass.Real(l.From[0], m.pass.Values[l.From[0]])
	}
	step := 0.0
	if l.Int8 && l.ScalesEachPosition() {
		m.ties = true // the steps follow from the values, so none can be chosen
	} else if l.Int8 {
		step = m.inputStep(l, input)
		input = rounded(input, step)
	}
	size, target := nearPowerOfTwo(oracle.Size(input)), 1/nearPowerOfTwo(m.gain[l])
	for _, p := range l.Parameters() {
		// Each range is from low to high, times a unit.
		low, high, unit := 0.5, 1.5, sign*target
		switch {
		case p.Role.Base() == spec.Bias:
			low, high = -0.05, 0.1 // larger ones would drown what earlier layers give
		case p.Role == spec.RunningMean:
			low, high, unit = -0.05, 0, size
		case p.Role == spec.RunningVar:
			unit = size * size
		case p.Role == spec.InputScale && l.ScalesEachPosition():
			unit = 1
		case p.Role == spec.InputScale || p.Role == spec.ShortcutScale:
			low, high, unit = 1, 1, step
		case p.Role == spec.WeightScale:
			unit = m.weightUnit(l, target/size) / mostSteps
		case l.Kind.Recurrent(): // the state's weights are small enough for errors to fade along a sequence
			low, high, unit = -1, 1, sign/math.Sqrt(float64(p.Shape[1]))
			if strings.HasPrefix(string(p.Role), string(spec.OfInput.Role(spec.Weight, 0))) {
				unit *= 2 / size
			}
		case l.Kind == spec.PReLU:
			unit = 0.5
		case l.Kind == spec.Scale:
			unit /= size
		case (l.Kind == spec.Tensor || l.Kind == spec.Embedding || l.Kind == spec.Positions) && !m.positive[l]:
			low = -1.5
		case l.Kind == spec.Dense || l.Kind == spec.Conv || l.Kind == spec.ConvTranspose:
			if low, high, unit = -1, 1, sign*m.weightUnit(l, target/size); l.Int8 {
				unit = sign * mostSteps
			}
			if m.positive[l] {
				low = 0
			}
		}
		draw := between(p.Name, p.Shape.Size(), low*unit, high*unit)
		m.draws[p.Name], m.tensors[p.Name] = draw, oracle.Float64s(draw.Values(1))
	}
}

// mostSteps bounds an int8 weight.
const mostSteps = 127

// between draws from as many levels as int8 weights have, so that theirs are whole.
func between(name string, size int, first, last float64) model.Draw {
	return model.Draw{Name: name, Size: size, Levels: 2*mostSteps + 1, From: float32(first), Step: float32((last - first) / (2 * mostSteps))}
}

// inputStep returns the finest step for an int8 layer's input at which float32's
// errors cannot decide a rounding. One that flips sets off others in every later
// layer, and a tolerance wide enough for that lets faults through.
func (m *maker) inputStep(l *spec.Layer, input []float64) float64 {
	const doubt = 3e-5 // of the values' size: several times the error of Winograd's convolutions
	_, steps := l.InputSteps()
	size, peak := oracle.Size(input), max(slices.Max(input), -slices.Min(input))
	if !usable(size) {
		return 1
	}
	for step := peak / float64(steps); step < 1.5*peak && !m.ties; step *= 1.02 {
		candidate := coarse(step)
		if !slices.ContainsFunc(input, func(x float64) bool {
			x = math.Abs(x)
			return math.Abs(x-(math.Floor(x/candidate)+0.5)*candidate) < doubt*max(size, x/2)
		}) {
			return candidate
		}
	}
	m.ties = true // and later steps stay fine too, so that a flip stays small
	return coarse(peak / float64(steps))
}

func rounded(values []float64, step float64) []float64 {
	result := make([]float64, len(values))
	for i, x := range values {
		result[i] = step * math.Round(x/step)
	}
	return result
}

// weightUnit returns the bound on a filter's weights that makes its sums some factor times its inputs.
func (m *maker) weightUnit(l *spec.Layer, factor float64) float64 {
	terms := float64(l.Parameters()[0].Shape[1:].Size())
	if l.Kind == spec.ConvTranspose { // only every stride-th cell of a filter meets an input
		terms = max(1, float64(l.Parameters()[0].Shape.Size()/l.Shape[0]/(l.Window[0].Stride*l.Window[1].Stride)))
	}
	if m.positive[l] { // they add up, where others cancel
		return factor * 2 / terms
	}
	return factor * math.Sqrt(3/terms)
}

func mean(values []float64) (sum float64) {
	for _, x := range values {
		sum += x
	}
	return sum / float64(len(values))
}

// usable reports whether weights can make up for a size.
func usable(size float64) bool { return size > 1e-12 && size < 1e12 }

// nearPowerOfTwo rounds a size, or gives 1 if it is not usable.
func nearPowerOfTwo(x float64) float64 {
	if !usable(x) {
		return 1
	}
	return math.Exp2(math.Round(math.Log2(x)))
}
