package passes

import (
	"slices"

	"kiln/asm/kernel"
	"kiln/gen/ir"
)

// maxTilePoints is the most products in a tile; with more, float32 is too coarse.
const maxTilePoints = 48

// winogradForms lists the sequences of operations that could replace one.
func winogradForms(p *ir.Program, op *ir.Op) (forms [][]*ir.Op) {
	switch core := op.Core.(type) {
	case kernel.Conv:
		for _, tiling := range tilings(&core.Window, op.Inputs[0]) {
			transform, replacement := transformWeights(op, core.Window, tiling), op.Clone()
			replacement.Core = kernel.Winograd{Conv: core, Tiling: tiling}
			replacement.Inputs = []*ir.Tensor{op.Inputs[0], transform.Stores[0].To}
			forms = append(forms, []*ir.Op{transform, replacement})
			if transform.Stores[0].To.Words(p.ISA) > 4*kernel.L2Words {
				raw := op.Clone()
				raw.Core, raw.Inputs[1] = kernel.Winograd{Conv: core, Tiling: tiling, Raw: true}, transform.Inputs[0]
				forms = append(forms, []*ir.Op{raw})
			}
		}
	case kernel.WeightGradient:
		for _, tiling := range tilings(&core.Window, op.Inputs[0]) {
			replacement := op.Clone()
			replacement.Core = kernel.WinogradGradient{WeightGradient: core, Tiling: tiling}
			forms = append(forms, []*ir.Op{replacement})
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
