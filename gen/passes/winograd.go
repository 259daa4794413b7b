package passes

import (
	"slices"

	"kiln/asm/kernel"
	"kiln/gen/ir"
)

const (
	maxTilePoints = 48  // beyond this, float32 is too coarse
	winogradGain  = 0.9 // it must beat direct convolution, which is more exact, by this factor
)

// winograd gives each convolution the cheapest algorithm that it can use.
func winograd(p *ir.Program) {
	var ops []*ir.Op
	for _, op := range p.Ops {
		best := []*ir.Op{op}
		if candidates := winogradForms(op); len(candidates) > 0 {
			least := winogradGain * formCycles(p, best)
			for _, form := range candidates {
				if cost := formCycles(p, form); cost < least {
					best, least = form, cost
				}
			}
		}
		ops = append(ops, best...)
	}
	p.Ops = ops
}

// winogradForms lists the sequences of operations that could replace one.
func winogradForms(op *ir.Op) (forms [][]*ir.Op) {
	switch core := op.Core.(type) {
	case kernel.Conv:
		for _, tiling := range tilings(&core.Window, op.Inputs[0]) {
			transform, replacement := transformWeights(op, core.Window, tiling), *op
			replacement.Core = kernel.Winograd{Conv: core, Tiling: tiling}
			replacement.Inputs = []*ir.Tensor{op.Inputs[0], transform.Stores[0].To}
			forms = append(forms, []*ir.Op{transform, &replacement})
		}
	case kernel.WeightGradient:
		for _, tiling := range tilings(&core.Window, op.Inputs[0]) {
			replacement := *op
			replacement.Core = kernel.WinogradGradient{WeightGradient: core, Tiling: tiling}
			forms = append(forms, []*ir.Op{&replacement})
		}
	}
	return forms
}

// tilings lists the algorithms that suit a window, and splits its dilated axes into phases for them.
func tilings(w *kernel.Window, in *ir.Tensor) (all []kernel.Tiling) {
	if w.Groups > 1 || w.Depthwise || in.Layout != ir.Pixels {
		return nil
	}
	var outputs [2][]int
	var taps [2]int
	for axis, phases := range w.Axes {
		a := phases[0]
		if len(phases) > 1 || a.Repeat > 1 || a.Taps == 0 || a.Stride > 1 && a.Taps > 1 || a.Dilation > 4 {
			return nil
		}
		w.Axes[axis], taps[axis], outputs[axis] = a.Phases(), a.Taps, []int{1}
		for n := 2; a.Taps > 1 && n <= w.Axes[axis][0].Count; n++ {
			outputs[axis] = append(outputs[axis], n)
			if n+a.Taps > kernel.MaxPoints {
				break
			}
		}
	}
	for _, rows := range outputs[0] {
		for _, columns := range outputs[1] {
			tiling := kernel.Tiling{Outputs: [2]int{rows, columns}, Taps: taps}
			if points := tiling.Points(); rows*columns > 1 && slices.Max(points[:]) <= kernel.MaxPoints && points[0]*points[1] <= maxTilePoints {
				all = append(all, tiling)
			}
		}
	}
	return all
}

func transformWeights(op *ir.Op, w kernel.Window, tiling kernel.Tiling) *ir.Op {
	weights, y, x, points := op.Inputs[1], w.Axes[0][0], w.Axes[1][0], tiling.Points()
	from := weights.Aliased(weights.Size, ir.Panels, [4]int{y.FirstTap, x.FirstTap}, [4][4]int{{0: y.TapStep}, {1: x.TapStep}, {2: 1}, {3: 1}})
	to := &ir.Tensor{Name: weights.Name + ", transformed", Size: ir.Size{points[0], points[1], w.Channels, w.Filters}, Layout: ir.Panels}
	return &ir.Op{
		Layers: op.Layers[:1], What: []string{"transform weights"}, Direction: op.Direction, Space: to.Size,
		Core:   kernel.WinogradWeights{Tiling: tiling, Channels: w.Channels, Filters: w.Filters},
		Inputs: []*ir.Tensor{from}, Stores: []ir.Write{{To: to, Value: kernel.Result}},
	}
}

// formCycles estimates a form for one sample, with the time that its weights take to arrive.
func formCycles(p *ir.Program, form []*ir.Op) float64 {
	op := form[len(form)-1]
	words, _ := weightUse(p.ISA, op)
	at := func(pool int) float64 {
		compute, fetch := cycles(p.ISA, op, pool), float64(words)/kernel.MemoryWordsPerCycle/float64(pool)
		return max(compute, fetch) + min(compute, fetch)/4
	}
	pool := wantedPool(p.ISA, op)
	if p.Mode == ir.Predict { // one plan serves single samples and batches
		return (at(1) + at(pool)) / 2
	}
	total := at(min(pool, p.Samples))
	if len(form) > 1 { // the transformed weights are written at every step
		total += 2 * float64(words) / kernel.MemoryWordsPerCycle / float64(p.Samples)
	}
	return total
}
