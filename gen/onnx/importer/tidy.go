package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// tidy merges layers as a person would have written them, and keeps only those that lead to last.
func (b *builder) tidy(last *layer) {
	readers := b.prune(last)
	merged := map[*layer]*layer{}
	for _, l := range b.layers {
		for i, from := range l.from {
			if merged[from] != nil {
				l.from[i] = merged[from]
			}
		}
		absorbPadding(l)
		var into *layer
		switch from := l.from[0]; {
		case l.Kind == spec.Concat:
			into = twoClasses(l, readers)
		case l.Kind == spec.Identity && l.Activation == linear(1, 0):
			merged[l], readers[from] = from, readers[from]+readers[l]-1
		case readers[from] == 1 && (b.absorbAffine(from, l) || b.absorbActivation(from, l)):
			into = from
		}
		if into != nil {
			merged[l], readers[into] = into, readers[l]
		}
	}
	if merged[last] != nil {
		last = merged[last]
	}
	if last == b.source { // a network needs a layer
		last = b.activate(last, linear(1, 0))
	}
	b.prune(last)
}

// prune drops the layers that last does not need, and counts the readers of the rest.
func (b *builder) prune(last *layer) map[*layer]int {
	readers := map[*layer]int{last: 1}
	for _, l := range slices.Backward(b.layers) {
		for _, from := range l.from {
			readers[from] += min(1, readers[l])
		}
	}
	b.layers = slices.DeleteFunc(b.layers, func(l *layer) bool { return readers[l] == 0 })
	return readers
}

func (b *builder) absorbActivation(into, l *layer) bool {
	if l.Kind != spec.Identity || l.Activation.Name == spec.Linear || into == b.source || into.Activation.Name != "" {
		return false
	}
	into.Activation = l.Activation
	return true
}

// affine returns the factor and shift by channel of a layer that does no more than apply them.
func (l *layer) affine() (factors, shifts []float64) {
	switch {
	case l.Kind == spec.Identity && l.Activation.Name == spec.Linear:
		return slices.Repeat([]float64{l.Activation.Alpha}, l.Shape[0]), slices.Repeat([]float64{l.Activation.Beta}, l.Shape[0])
	case l.Kind == spec.Scale && l.Activation.Name == "":
		return l.tensors[spec.Weight].Data, l.bias()
	}
	return nil, nil
}

func (l *layer) bias() []float64 {
	if bias, ok := l.tensors[spec.Bias]; ok {
		return bias.Data
	}
	return make([]float64, l.Shape[0])
}

// absorbAffine folds a scaling into the weights before it, or into the input's mean and std.
func (b *builder) absorbAffine(into, l *layer) bool {
	factors, shifts := l.affine()
	isLinear := into.Kind == spec.Identity && into.Activation.Name == spec.Linear
	switch {
	case factors == nil:
		return false
	case into == b.source:
		return b.absorbNormalisation(factors, shifts)
	case isLinear && l.Kind == spec.Identity:
		into.Activation = linear(into.Activation.Alpha*factors[0], into.Activation.Beta*factors[0]+shifts[0])
		return true
	case isLinear:
		own, ownShifts := into.affine()
		into.Kind, into.Activation = spec.Scale, spec.Activation{}
		into.tensors[spec.Weight], into.tensors[spec.Bias] = vector(own), vector(ownShifts)
	case into.Activation.Name != "" || !slices.Contains([]spec.Kind{spec.Dense, spec.Conv, spec.Scale, spec.BatchNorm, spec.LayerNorm}, into.Kind):
		return false
	}
	if weight := into.tensors[spec.Weight]; slices.ContainsFunc(factors, func(factor float64) bool { return factor != 1 }) {
		row := len(weight.Data) / len(factors)
		into.tensors[spec.Weight] = tensor.Generate(weight.Shape, func(i int) float64 { return weight.Data[i] * factors[i/row] })
	}
	_, hadBias := into.tensors[spec.Bias]
	_, hasBias := l.tensors[spec.Bias]
	if bias := into.bias(); hadBias || hasBias || shifts[0] != 0 {
		into.tensors[spec.Bias] = tensor.Generate(into.Shape[:1], func(c int) float64 { return bias[c]*factors[c] + shifts[c] })
	}
	return true
}

func vector(values []float64) tensor.Tensor {
	return tensor.Tensor{Shape: []int{len(values)}, Data: values}
}

func (b *builder) absorbNormalisation(factors, shifts []float64) bool {
	const mostListed = 4096 // more numbers than this belong in the weights
	varies := slices.Min(factors) != slices.Max(factors) || slices.Min(shifts) != slices.Max(shifts)
	if varies && len(factors) > mostListed || !(slices.Min(factors) > 1e-20 && slices.Max(factors) < 1e20) {
		return false
	}
	if b.input.Mean == nil {
		b.input.Mean, b.input.Std = make([]float64, len(factors)), slices.Repeat([]float64{1}, len(factors))
	}
	for c, factor := range factors {
		b.input.Std[c] /= factor
		b.input.Mean[c] -= shifts[c] * b.input.Std[c]
	}
	return true
}

// absorbPadding lets a window pad for itself, where its own padding acts as zeros do.
func absorbPadding(l *layer) {
	pad := l.from[0]
	if pad.Kind != spec.Pad || pad.Activation.Name != "" {
		return
	}
	window, fits := l.Window, !l.Ceil
	for i := range window {
		window[i].Before += pad.Window[i].Before
		window[i].After += pad.Window[i].After
		// Every window of a pool must hold some of the image.
		fits = fits && window[i].Dilation == 1 && max(window[i].Before, window[i].After) < window[i].Kernel
	}
	before := pad.from[0].Activation.Name
	if l.Kind == spec.Conv || fits && l.Kind == spec.AvgPool && !l.SkipPadding ||
		fits && l.Kind == spec.MaxPool && (before == spec.ReLU || before == spec.ReLU6) {
		l.Window, l.from[0] = window, pad.from[0]
	}
}

// twoClasses turns [1-sigmoid(z), sigmoid(z)], as scikit-learn ends a
// classifier of two classes, into the equal softmax([0, z]).
func twoClasses(l *layer, readers map[*layer]int) *layer {
	if len(l.from) != 2 || !slices.Equal(l.Shape, spec.Shape{2}) {
		return nil
	}
	rest, dense := l.from[0], l.from[1]
	if rest.Kind != spec.Identity || rest.Activation != linear(-1, 1) || rest.from[0] != dense || readers[rest] != 1 ||
		dense.Kind != spec.Dense || dense.Activation.Name != spec.Sigmoid || readers[dense] != 2 {
		return nil
	}
	for role, t := range dense.tensors {
		dense.tensors[role] = t.Reshape(1, len(t.Data)).Take(0, []int{zero, 0}, 0)
	}
	dense.Shape, dense.Activation = l.Shape, spec.Activation{Name: spec.Softmax}
	return dense
}
