package graph

import (
	"slices"

	"kiln/asm/expr"
	"kiln/runtime/engine"
	"kiln/spec"
)

// nanWatch makes a quantised network's outputs NaN for a sample that meets a NaN or
// an infinity, as they would be in float32. Rounding to bytes would hide it.
type nanWatch struct {
	*builder
	quantisedLater map[*spec.Layer]bool
	zeroOrNaN      *expr.Expr // for each sample
}

// watchInputs comes before the layers, so that the last of them can add its finding to their results.
func (b *builder) watchInputs(values map[*spec.Layer]*Value) *nanWatch {
	w := &nanWatch{b, map[*spec.Layer]bool{}, zero}
	for _, l := range slices.Backward(b.Network.Layers) {
		for _, from := range l.From {
			w.quantisedLater[from] = w.quantisedLater[from] || w.quantisedLater[l] || l.Int8
		}
	}
	for i, in := range b.Network.Inputs {
		switch {
		case !w.quantisedLater[in.Layer] || in.Type.Whole():
		case in.Ragged:
			w.search(values[in.Layer])
		default:
			w.search(b.Flatten(b.Inputs[i]))
		}
	}
	return w
}

func (w *nanWatch) search(x *Value) {
	atEachPosition := w.Compute("find NaN", Batch(x.Shape.With(0, 1)), x.Expr().Sub(x.Expr()).SumAcross())
	w.zeroOrNaN = w.zeroOrNaN.Add(w.Flatten(w.reduceWithLength(spec.ReduceSum, atEachPosition, otherAxes(x.Shape)...)).Expr())
}

// spoilOutputs adds what it has found in the inputs, and finds in the layers.
func (w *nanWatch) spoilOutputs(values map[*spec.Layer]*Value) {
	for _, l := range w.Network.Layers {
		if w.quantisedLater[l] && isPartial(l) {
			w.search(values[l])
		}
	}
	if w.zeroOrNaN == zero {
		return
	}
	for i, output := range w.Outputs {
		poison := w.zeroOrNaN
		if output.Ragged {
			poison = w.SpreadPositions(engine.Sum, w.Compute("find NaN", Batch(spec.Shape{1}), poison)).Expr()
		}
		w.Outputs[i] = w.Compute("keep NaN", output.Type, output.Expr().Add(poison))
	}
}

// isPartial reports whether ordinary numbers can give a layer a result that is not finite.
func isPartial(l *spec.Layer) bool {
	return l.Kind == spec.Div || l.Kind == spec.Gather && l.Indices == nil ||
		slices.Contains([]string{spec.Log, spec.Sqrt, spec.Reciprocal, spec.Exp}, l.Activation.Name)
}
