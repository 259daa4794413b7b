package lower

import (
	"sync"

	"kiln/asm/expr"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// fewChannels are too few to be worth a vector for each position.
const fewChannels = 8

// input returns the samples. They arrive in the caller's order, and each reader
// gets them normalised in the form that suits it.
func (l *lowerer) input() *value {
	in := l.Network.Input()
	size := sizeOf(in.Shape)
	raw := &plan.Tensor{Name: "samples", Size: flatSize(size), Layout: plan.Packed, Scope: engine.Source}
	if l.training() {
		raw.Scope = engine.Chunk
		l.emit("read", &plan.Op{Space: raw.Size, Host: &plan.Host{Method: "Input", Args: []any{raw}}, Stores: []plan.Write{{To: raw}}})
	}
	image := asImage(raw, size, in.ChannelsLast)
	var normalise, scale finisher
	what := "copy"
	if in.Mean != nil {
		what = "normalise"
		means, factors := make([]float32, size[3]), make([]float32, size[3])
		for c := range means {
			means[c], factors[c] = float32(in.Mean[c]), float32(1/in.Std[c])
		}
		mean, factor := l.constant("mean", means), l.constant("1 / std", factors)
		scale = func(x *expr.Expr, read func(*plan.Tensor) *expr.Expr) *expr.Expr { return x.Mul(read(factor)) }
		normalise = func(x *expr.Expr, read func(*plan.Tensor) *expr.Expr) *expr.Expr {
			return scale(x.Sub(read(mean)), read)
		}
	}
	copyTo := func(to *plan.Tensor) { l.as(nil, func() { l.rearrange(to, image, what, normalise) }) }
	copyAs := func(layout plan.Layout) func() *plan.Tensor {
		return func() *plan.Tensor {
			t := &plan.Tensor{Name: "input", Size: size, Layout: layout}
			copyTo(t)
			return t
		}
	}
	v, planes := l.lazy(size, copyAs(plan.NHWC)), sync.OnceValue(copyAs(plan.NCHW))
	v.copyTo = copyTo
	v.scalars = func(padded bool) *plan.Tensor {
		switch {
		case normalise == nil && !padded:
			return image
		case size[3] < fewChannels && size[2] > 1:
			return planes()
		}
		return nil
	}
	l.derive(v, nil, func(delta *expr.Expr) {
		gradient := &plan.Tensor{Name: engine.InputGradient, Size: raw.Size, Kept: true}
		l.rearrange(asImage(gradient, size, in.ChannelsLast), l.compute("delta", size, delta), "scale", scale)
		l.Taps[engine.InputGradient] = gradient
	})
	v.learns = l.Options.Mode == plan.Gradients
	return v
}

// output hands the last layer's values to the caller.
func (l *lowerer) output(v *value) {
	results := &plan.Tensor{Name: "results", Size: flatSize(v.size), Layout: plan.Packed, Scope: engine.Destination, Kept: true}
	v.copyTo(asImage(results, v.size, false))
}

// loss has the batch turn the last layer's values into their gradient.
func (l *lowerer) loss(v *value) {
	v = l.flattened(v, false)
	outputs, gradient := v.pixels(), l.tensor("loss gradient", v.size)
	l.emit("loss", &plan.Op{
		Space: v.size, Host: &plan.Host{Method: "Loss", Args: []any{outputs, gradient}},
		Inputs: []*plan.Tensor{outputs}, Stores: []plan.Write{{To: gradient}},
	})
	v.passBack(gradient.Expr)
}
