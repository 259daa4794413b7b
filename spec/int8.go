package spec

import "slices"

// The roles of the tensors that a quantised layer has beside its own.
const (
	WeightScale Role = "weight_scale" // for each filter, what one step of its weights is worth
	InputScale  Role = "input_scale"  // what one step of the layer's input is worth; but see ScalesEachPosition
	// ShortcutScale is what such a step is worth to residual sums. Without it they read the input in float32.
	ShortcutScale Role = "shortcut_scale"
)

// Quantisable reports whether the layer can compute in 8 bits. A group of one channel has no words to fill.
func (l *Layer) Quantisable() bool {
	return l.Kind == Dense || l.Kind == Conv && (l.Groups == 1 || l.Groups < l.Inputs[0][0])
}

// MayShareInput reports whether the layer, if quantised, may give its rounded input to residual sums.
func (l *Layer) MayShareInput() bool {
	return l.Kind == Conv && l.Quantisable() && !l.Ragged && l.From[0].nonNegative()
}

// ScalesEachPosition reports whether the layer, if quantised, gives each position of its input a step of its own, found
// at run time. Its InputScale then divides each channel first. In a transformer a few channels and tokens dwarf the rest.
func (l *Layer) ScalesEachPosition() bool {
	return l.Kind == Dense && len(l.Inputs[0]) > 1 && l.Inputs[0][0] > 1
}

// InputSteps returns the range of whole numbers that a quantised layer rounds
// its input to, in steps of its InputScale.
func (l *Layer) InputSteps() (low, high int) {
	if l.From[0].nonNegative() {
		return 0, 255
	}
	return -127, 127
}

// nonNegative reports whether no weights or samples can make a result negative.
func (l *Layer) nonNegative() bool {
	switch l.Activation.Name {
	case ReLU, ReLU6, Sigmoid, HardSigmoid, Softmax, Softplus, Step, Abs, Exp:
		return true
	case Clip:
		return l.Activation.Alpha >= 0
	}
	keepsSign := []Kind{MaxPool, AvgPool, GlobalMaxPool, GlobalAvgPool, Dropout, Flatten, Reshape, Pad, Identity, Concat, Mul, Transpose, Slice, Split}
	if l.Activation.Name != "" || !slices.Contains(keepsSign, l.Kind) {
		return false
	}
	// A join looks no further back than another join, which keeps this linear.
	return !slices.ContainsFunc(l.From, func(from *Layer) bool {
		return len(l.From) > 1 && len(from.From) > 1 && from.Activation.Name == "" || !from.nonNegative()
	})
}

func (l *Layer) quantisation() []Parameter {
	if !l.Int8 {
		return nil
	}
	scales := 1
	if l.ScalesEachPosition() {
		scales = l.Inputs[0][0]
	}
	all := []Parameter{l.parameter(WeightScale, Shape{l.Shape[0]}), l.parameter(InputScale, Shape{scales})}
	if l.SharesInput {
		all = append(all, l.parameter(ShortcutScale, Shape{1}))
	}
	return all
}
