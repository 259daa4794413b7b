package passes

import (
	"slices"

	"kiln/asm/kernel"
	"kiln/gen/compiler/plan"
)

const (
	// A tile with more points has twice the error, which is worth it only for windows of many taps.
	finePoints = 48
	manyTaps   = 4
	// Each piece of a window, and each subgrid of a dilated one, has code of its own.
	maxPiecePoints = 9 * finePoints
	maxDilation    = 4
)

// winogradForms lists the sequences of operations that could replace one.
func winogradForms(p *plan.Program, op *plan.Op) (forms [][]*plan.Op) {
	switch core := op.Core.(type) {
	case kernel.Conv:
		for _, tiling := range suitableTilings(p, &core.Window, op.Inputs[0]) {
			transform, replacement := transformWeights(op, core.Window, tiling), op.Clone()
			replacement.Core = kernel.Winograd{Conv: core, Tiling: tiling}
			replacement.Inputs = []*plan.Tensor{op.Inputs[0], transform.Stores[0].To}
			forms = append(forms, []*plan.Op{transform, replacement})
			if transform.Stores[0].To.Words(p.ISA) > 4*p.ISA.L2Words && tiling.Pieces(core.Window) == 1 {
				raw := op.Clone()
				raw.Core = kernel.Winograd{Conv: core, Tiling: tiling, Raw: true}
				forms = append(forms, []*plan.Op{raw})
			}
		}
	case kernel.WeightGradient:
		for _, tiling := range suitableTilings(p, &core.Window, op.Inputs[0]) {
			replacement := op.Clone()
			replacement.Core = kernel.WinogradGradient{WeightGradient: core, Tiling: tiling}
			forms = append(forms, []*plan.Op{replacement})
		}
	}
	return forms
}

// suitableTilings leaves out, in training, those that sweep the images once for each group and piece. There
// the images come from memory, and every sweep waits for them.
func suitableTilings(p *plan.Program, w *kernel.Window, in *plan.Tensor) []kernel.Tiling {
	return slices.DeleteFunc(tilings(w, in), func(t kernel.Tiling) bool {
		return p.Mode != plan.Predict && w.Groups > 1 && t.Pieces(*w) > 1
	})
}

// subgridCycles is what the gradient of a strided window waits for memory, in Winograd's form. That takes
// one subgrid at a time, so its epilogue reads and writes every other position, which is hard to fetch.
func subgridCycles(p *plan.Program, op *plan.Op) float64 {
	if w, ok := op.Core.(kernel.Winograd); ok && len(w.Axes[0]) > 1 && w.Axes[0][0].Stride == 1 {
		return fetchCycles(p.ISA, 2*plan.Count(op.Space))
	}
	return 0
}

// tilings lists the algorithms that suit a window, and splits its dilated axes into subgrids for them.
func tilings(w *kernel.Window, in *plan.Tensor) (all []kernel.Tiling) {
	switch {
	case w.Depthwise:
	case in.Layout == plan.NCHW:
		all = planarTilings(*w)
	case in.Layout == plan.NHWC:
		all = pixelTilings(w, kernel.MaxPoints)
	}
	return slices.DeleteFunc(all, func(t kernel.Tiling) bool { return tooMuchCode(t, *w) })
}

func tooMuchCode(t kernel.Tiling, w kernel.Window) bool {
	return t.Pieces(w)*t.Points()[0]*t.Points()[1] > maxPiecePoints
}

// undilate splits a window's dilated axes into subgrids.
func undilate(w *kernel.Window) {
	if phased, ok := w.InPhases(); ok {
		*w = phased
		return
	}
	for axis, subgrids := range w.Axes {
		if len(subgrids) == 1 && subgrids[0].Dilation <= maxDilation {
			w.Axes[axis] = subgrids[0].Subgrids()
		}
	}
}

func pixelTilings(w *kernel.Window, points int) (all []kernel.Tiling) {
	undilate(w)
	for _, rows := range axisTilings(w.Axes[0], points) {
		for _, columns := range axisTilings(w.Axes[1], points) {
			t := kernel.Tiling{Outputs: [2]int{rows.outputs, columns.outputs}, Taps: [2]int{rows.taps, columns.taps}}
			fine := t.Points()[0]*t.Points()[1] <= finePoints || min(rows.taps, columns.taps) >= manyTaps
			if fine && rows.outputs*columns.outputs > 1 {
				all = append(all, t)
			}
		}
	}
	return all
}

func planarTilings(w kernel.Window) (all []kernel.Tiling) {
	const fewestColumns = 8
	if x := w.Axes[1][0]; x.Count < fewestColumns || x.Dilation > 1 {
		return nil
	}
	for _, rows := range axisTilings(w.Axes[0], kernel.MaxPoints) {
		t := kernel.Tiling{Outputs: [2]int{rows.outputs, 1}, Taps: [2]int{rows.taps, 1}, Planar: true}
		if rows.outputs > 1 {
			all = append(all, t)
		}
	}
	return all
}

type axisTiling struct{ outputs, taps int }

func axisTilings(subgrids []kernel.Axis, points int) (all []axisTiling) {
	longWindow := points - 2 // taps that leave a tile so few outputs that pieces may be better
	longest := 0
	for _, a := range subgrids {
		if a.Repeat > 1 || a.Interleaved() == 0 {
			return nil
		}
		longest = max(longest, ceilDiv(a.Taps, a.Interleaved()))
	}
	if longest == 1 {
		return []axisTiling{{1, 1}}
	}
	shortest := longest
	if longest >= longWindow {
		shortest = points / 2
	}
	for taps := shortest; taps <= longest; taps++ {
		for outputs := 1; outputs+taps-1 <= points && outputs <= subgrids[0].Count; outputs++ {
			all = append(all, axisTiling{outputs, taps})
		}
	}
	return all
}

func transformWeights(op *plan.Op, w kernel.Window, tiling kernel.Tiling) *plan.Op {
	weights, points := op.Inputs[1], tiling.Points()
	size := plan.Size{points[0], points[1], tiling.Pieces(w) * w.Channels, w.Groups * w.Filters}
	return &plan.Op{
		Layers: op.Layers[:1], What: []string{"transform weights"}, Direction: op.Direction, Space: size,
		Core: kernel.WinogradWeights{Window: w, Tiling: tiling}, Inputs: []*plan.Tensor{weights},
		Stores: []plan.Write{{To: &plan.Tensor{Name: weights.Name + ", transformed", Size: size, Layout: plan.Panels}, Value: kernel.Result}},
	}
}
