package kernel

import "slices"

// A tile takes a few taps, whose inputs are as far apart as those of its outputs.
// A longer or strided window is a sum of such pieces. To the products they are
// more channels, so that the outputs are transformed back only once.

// Interleaved returns how many runs of taps a strided axis deals its taps out
// to, or 0 if no such runs exist.
func (a Axis) Interleaved() int {
	switch {
	case a.Taps <= 1:
		return a.Taps
	case a.Stride%a.Dilation != 0:
		return 0
	}
	return a.Stride / a.Dilation
}

// Pieces cuts an axis into some with at most the given taps. The longest come first.
func (a Axis) Pieces(taps int) (pieces []Axis) {
	step := a.Interleaved()
	for start := 0; start < a.Taps; start += taps * step {
		for first := start; first < min(start+step, a.Taps); first++ {
			piece := a
			piece.Origin, piece.Dilation = a.Origin+first*a.Dilation, a.Stride
			piece.Taps, piece.FirstTap, piece.TapStep = min(taps, ceilDiv(a.Taps-first, step)), a.FirstTap+first*a.TapStep, step*a.TapStep
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// pieces holds those of the rows and of the columns. Every pair is computed.
type pieces [2][]Axis

func (t Tiling) pieces(y, x Axis) pieces { return pieces{y.Pieces(t.Taps[0]), x.Pieces(t.Taps[1])} }

// allPieces returns those of all subgrids. Subgrids that have the same taps share theirs.
func (t Tiling) allPieces(w Window) (all pieces) {
	for axis, subgrids := range w.Axes {
		for _, a := range subgrids {
			if all.index(axis, a) < 0 {
				all[axis] = append(all[axis], a.Pieces(t.Taps[axis])...)
			}
		}
	}
	return all
}

// Pieces returns how many sets of transformed weights a window has.
func (t Tiling) Pieces(w Window) int { return t.allPieces(w).count() }

// index finds the first piece of a subgrid.
func (p pieces) index(axis int, subgrid Axis) int {
	return slices.IndexFunc(p[axis], func(a Axis) bool { return a.FirstTap == subgrid.FirstTap })
}

func (p pieces) size() [2]int { return [2]int{len(p[0]), len(p[1])} }

func (p pieces) count() int { return len(p[0]) * len(p[1]) }

func (p pieces) each(body func(number int, y, x Axis)) {
	for i, y := range p[0] {
		for j, x := range p[1] {
			body(i*len(p[1])+j, y, x)
		}
	}
}
