package kernel

import (
	"slices"

	"kiln/asm/expr"
)

// A dilated window on an image of one row has as many subgrids as its dilation, and they differ
// only in where they start. Winograd takes them as the rows of one image, so that they share their code and their products.

// InPhases returns a dilated window with its subgrids as rows, or false if it has rows of its own.
func (w Window) InPhases() (Window, bool) {
	y, x := w.Axes[0][0], w.Axes[1][0]
	oneRow := len(w.Axes[0]) == 1 && y.Count == 1 && y.Taps == 1 && y.First == 0 && y.Origin == 0 && y.Repeat <= 1
	if !oneRow || len(w.Axes[1]) > 1 || x.Step != 1 || len(x.Subgrids()) == 1 {
		return w, false
	}
	var alike []Axis // the last subgrids may be one shorter
	for _, subgrid := range x.Subgrids() {
		if len(alike) == 0 || alike[len(alike)-1].Count != subgrid.Count {
			alike = append(alike, subgrid)
		}
		alike[len(alike)-1].Phases++
		y.Count = max(y.Count, alike[len(alike)-1].Phases)
	}
	y.Step, y.Stride = 1, 1
	w.Axes = [2][]Axis{{y}, alike}
	return w, true
}

func (w Window) phased() bool { return w.Axes[1][0].Phases > 0 }

// inPhases returns a view in which each row starts one column after the last.
func (v View) inPhases() View {
	v.Stride[1] = v.Stride[2]
	return v
}

func (e Epilogue) inPhases() Epilogue {
	rewrite := expr.Substitute(func(v View) *expr.Expr { return expr.Leaf(v.inPhases()) })
	e.Stores, e.Sums = slices.Clone(e.Stores), slices.Clone(e.Sums)
	for _, writes := range [][]Write{e.Stores, e.Sums} {
		for i, w := range writes {
			writes[i].To, writes[i].Value = w.To.inPhases(), rewrite(w.Value)
		}
	}
	return e
}
