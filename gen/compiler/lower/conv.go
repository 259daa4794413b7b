package lower

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
	"kiln/spec"
)

// convolution is a conv layer, or a dense one, whose window is its whole input.
type convolution struct {
	kernel.Window
	axes    spec.Window
	in      *plan.Tensor
	weights *parameter
	sparse  bool // some weights must stay zero
}

func (l *lowerer) dense(in []*value) *value {
	x, channelsLast := in[0], in[0].channelsLast
	if x.image != nil {
		x = x.image
	}
	var window spec.Window
	for axis := range window {
		window[axis] = spec.Axis{Kernel: x.size[1+axis], Stride: 1, Dilation: 1}
	}
	return l.convolve(x, window, 1, channelsLast)
}

func (l *lowerer) conv(in []*value) *value {
	return l.convolve(in[0], l.layer.Window, l.layer.Groups, false)
}

// convolve lowers a convolution. channelsLast is the order of a filter's weights in the file.
func (l *lowerer) convolve(x *value, window spec.Window, groups int, channelsLast bool) *value {
	out := l.tensor(string(l.layer.Kind), sizeOf(l.layer.Shape))
	c := &convolution{axes: window}
	for axis, w := range window {
		c.Axes[axis] = []kernel.Axis{{
			Count: out.Size[1+axis], Step: 1, Origin: -w.Before, Stride: w.Stride, Dilation: w.Dilation, Taps: w.Kernel, TapStep: 1,
		}}
	}
	l.declareWeights(c, x.size[3], groups, channelsLast)
	padded := window[0].Before+window[0].After+window[1].Before+window[1].After > 0
	if pointwise := c.weights.Size[0]*c.weights.Size[1] == 1; x.scalars != nil && !c.Depthwise && (pointwise || x.size[3] < fewChannels) {
		c.in = x.scalars(padded)
	}
	if c.in == nil {
		c.in = x.pixels()
	}
	if l.layer.Int8 {
		return l.bias(l.quantised(c, x, out))
	}
	l.correlate(string(l.layer.Kind), c.Window, c.in, c.weights.Tensor, out)
	return l.bias(l.derive(l.held(out), []*value{x}, func(gradient *expr.Expr) {
		delta := l.compute("delta", out.Size, gradient)
		x.passBack(func() *expr.Expr {
			if l.skipsTransposing(c) {
				return l.denseGradient(c, delta)
			}
			return l.inputGradient(c, delta).Expr()
		})
		if c.weights.learns { // second, so that the first can make its input again
			l.weightGradient(c, delta)
		}
	}))
}

// declareWeights settles how groups are computed. Those narrower than a vector
// are merged, with zeros between them, until they fill whole vectors.
func (l *lowerer) declareWeights(c *convolution, channels, groups int, channelsLast bool) {
	filters, lanes := l.layer.Shape[0], l.ISA.Lanes
	binding := engine.Binding{Connections: l.layer.Connections, Merged: 1}
	if c.Depthwise = groups > 1 && groups == channels && groups == filters; c.Depthwise {
		c.Groups, c.Channels, c.Filters = 1, 1, filters
	} else {
		aligned := func(merged int) bool {
			return groups%merged == 0 && filters/groups*merged%lanes == 0 && channels/groups*merged%lanes == 0
		}
		for binding.Merged < groups && !aligned(binding.Merged) {
			binding.Merged++
		}
		c.Groups = groups / binding.Merged
		c.Channels, c.Filters = channels/c.Groups, filters/c.Groups
	}
	t := &plan.Tensor{Size: plan.Size{c.axes[0].Kernel, c.axes[1].Kernel, c.Channels, filters}, Layout: plan.Panels}
	stride := t.View(l.ISA).Stride
	rows, columns := engine.Axis{Size: t.Size[0], Stride: stride[0]}, engine.Axis{Size: t.Size[1], Stride: stride[1]}
	own := engine.Axis{Size: channels / groups, Stride: stride[2]}
	if binding.Inner = [3]engine.Axis{own, rows, columns}; channelsLast || rows.Size*columns.Size == 1 && binding.Connections == nil {
		binding.Inner = [3]engine.Axis{rows, columns, own}
	}
	if binding.Merged > 1 {
		binding.GroupFilters, binding.GroupStride = filters/groups, own.Size*own.Stride
		c.Within = [2]int{own.Size, binding.GroupFilters}
	}
	c.weights, c.sparse = l.parameter(spec.Weight, t, binding), binding.Merged > 1 || binding.Connections != nil
}

func (l *lowerer) correlate(what string, window kernel.Window, in, weights, out *plan.Tensor) *plan.Op {
	for axis, subgrids := range window.Axes {
		for _, a := range subgrids {
			if first, last := a.Reach(); a.Taps > 0 {
				in.Reach(axis, first, last)
			}
		}
	}
	l.emit(what, &plan.Op{
		Space: out.Size, Core: kernel.Conv{Window: window}, Inputs: []*plan.Tensor{in, weights},
		Stores: result(out), Operations: l.layer.Operations(),
	})
	return l.Ops[len(l.Ops)-1]
}

// weightGradient sums in one of two ways. Where the weights are few beside the
// values, each task sums its own samples while they are in cache. Otherwise the
// values wait until the whole batch has them, and each task takes some weights.
func (l *lowerer) weightGradient(c *convolution, delta *plan.Tensor) {
	tasks := min(8, 4*l.Batch) // typically; one sample's are bands of its rows
	early := tasks*plan.Count(c.weights.Size) < l.Batch*(plan.Count(c.in.Size)+plan.Count(delta.Size))
	total := c.weights.like(" gradient")
	op := &plan.Op{
		Space: total.Size, Core: kernel.WeightGradient{Window: c.Window, Accumulates: early}, Inputs: []*plan.Tensor{c.in, delta},
		Stores: result(total), Operations: l.layer.Operations(),
	}
	if early {
		total.Slots, op.Stores[0].Value = 1, kernel.Result.Add(total.Expr())
		l.emit("weight gradient", op)
	}
	c.weights.gradient = func() *expr.Expr {
		if !early {
			l.emit("weight gradient", op)
		}
		if c.sparse {
			return total.Expr().Mul(l.companion(c.weights, engine.Constant, " mask", 1).Expr())
		}
		return total.Expr()
	}
}

// fewSamples in a batch do not pay for transposing a dense layer's weights.
const fewSamples = 16

func (l *lowerer) skipsTransposing(c *convolution) bool {
	return l.layer.Kind == spec.Dense && c.weights.learns && l.ISA.Assembly && l.Batch <= min(fewSamples, l.ISA.Vectors(c.Filters))
}

// denseGradient is the sum of what each share of the filters gives.
func (l *lowerer) denseGradient(c *convolution, delta *plan.Tensor) *expr.Expr {
	const mostShares, leastVectors = 8, 8
	shares, size := 1, c.in.Size
	for shares < mostShares && l.ISA.Vectors(c.Filters) >= 2*shares*leastVectors && c.weights.Words(l.ISA) > kernel.L2Words/2 {
		shares *= 2
	}
	core := kernel.DenseGradient{Size: size, Filters: c.Filters, Share: l.ISA.Padded((c.Filters + shares - 1) / shares)}
	size[1] *= (c.Filters + core.Share - 1) / core.Share
	sums := l.tensor("input gradient", size)
	l.emit("input gradient", &plan.Op{
		Space: size, Core: core, Inputs: []*plan.Tensor{delta, c.weights.Tensor}, Stores: result(sums), Operations: l.layer.Operations(),
	})
	if shares == 1 {
		return sums.Expr()
	}
	total := zero
	for row := 0; row < size[1]; row += core.Size[1] {
		total = total.Add(l.within(sums, [4]int{1: row}, core.Size).Expr())
	}
	return total
}

// inputGradient is a convolution of the delta with the transposed weights.
func (l *lowerer) inputGradient(c *convolution, delta *plan.Tensor) *plan.Tensor {
	window, weights, gradient := c.Window, c.weights.Tensor, l.tensor("input gradient", c.in.Size)
	if !c.Depthwise {
		window.Channels, window.Filters, weights = c.Filters, c.Channels, l.transposed(c)
		window.Within = [2]int{c.Within[1], c.Within[0]}
	}
	for axis, w := range c.axes {
		window.Axes[axis] = backwardAxes(w, c.in.Size[1+axis], delta.Size[1+axis])
	}
	l.correlate("input gradient", window, delta, weights, gradient)
	return gradient
}

func (l *lowerer) transposed(c *convolution) *plan.Tensor {
	size := c.weights.Size
	t := l.tensor("transposed weights", plan.Size{size[0], size[1], c.Filters, c.Groups * c.Channels})
	t.Layout = plan.Panels
	space := plan.Size{c.Groups, size[0] * size[1], c.Filters, c.Channels}
	from := c.weights.Aliased(space, plan.Panels, [4]int{}, [4][4]int{{3: c.Filters}, {1: 1}, {3: 1}, {2: 1}})
	to := t.Aliased(space, plan.Panels, [4]int{}, [4][4]int{{3: c.Channels}, {1: 1}, {2: 1}, {3: 1}})
	l.emit("transpose weights", &plan.Op{Space: space, Core: kernel.Transpose{}, Inputs: []*plan.Tensor{from}, Stores: result(to)})
	return t
}

// backwardAxes splits an input axis by position modulo the stride. Within one
// such subgrid every position is reached by the same taps.
func backwardAxes(w spec.Axis, in, out int) []kernel.Axis {
	if w.Kernel > 1 && w.Dilation == 1 && w.Before == 0 && in == out*w.Kernel && (out == 1 || w.Stride == w.Kernel) {
		return []kernel.Axis{{Count: out, Step: w.Kernel, Stride: 1, Dilation: 1, Taps: 1, TapStep: 1, Repeat: w.Kernel}}
	}
	var subgrids []kernel.Axis
	for first := range min(w.Stride, in) {
		var taps []int
		for tap := range w.Kernel {
			if (first+w.Before-tap*w.Dilation)%w.Stride == 0 {
				taps = append(taps, tap)
			}
		}
		slices.Reverse(taps) // so that they read the delta forwards
		a := kernel.Axis{Count: (in - first + w.Stride - 1) / w.Stride, First: first, Step: w.Stride, Stride: 1, Dilation: 1, Taps: len(taps)}
		if len(taps) > 0 {
			a.FirstTap, a.Origin = taps[0], (first+w.Before-taps[0]*w.Dilation)/w.Stride
		}
		if len(taps) > 1 {
			a.TapStep, a.Dilation = taps[1]-taps[0], (taps[0]-taps[1])*w.Dilation/w.Stride
		}
		subgrids = append(subgrids, a)
	}
	return subgrids
}
