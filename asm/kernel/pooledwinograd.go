package kernel

import "kiln/asm/target"

// PooledWinograd is a Winograd whose Result is the largest of each block of its
// outputs, so that the whole image is never stored. Blocks must cover the tiles and the image.
type PooledWinograd struct {
	Winograd
	Block [2]int
}

// Bind takes what a Winograd does.
func (w PooledWinograd) Bind(space [4]int, inputs []View, e Epilogue) Core {
	w.Winograd = w.Winograd.Bind(space, inputs, e).(Winograd)
	return w
}

// Traits implements Core.
func (w PooledWinograd) Traits() Traits {
	t := w.Winograd.Traits()
	t.BandRows, t.Grain = t.BandRows/w.Block[0], [2]int{t.Grain[0] / w.Block[0], t.Grain[1] / w.Block[1]}
	if t.Sliding != nil {
		t.Sliding = w
	}
	return t
}

// WeightUse implements Core.
func (w PooledWinograd) WeightUse(set target.Set) WeightUse { return w.Winograd.WeightUse(set) }

// Split implements Core.
func (w PooledWinograd) Split(set target.Set, parts int) Schedule {
	return w.Winograd.Split(set, parts)
}

// Cycles implements Core.
func (w PooledWinograd) Cycles(set target.Set, microbatch int) float64 {
	return w.Winograd.Cycles(set, microbatch) + float64(w.Positions([2]int{1, 1})*set.Vectors(w.Filters))
}

// Slide implements Sliding.
func (w PooledWinograd) Slide() (origin, stride, span int) { return w.slideByRows(w.Block[0]) }

// Band implements Sliding.
func (w PooledWinograd) Band(outputs, inputs int, padding [2]int) Core {
	w.Winograd = w.Winograd.Band(w.Block[0]*outputs, inputs, padding).(Winograd)
	return w
}

func (w PooledWinograd) generate(g *generator) {
	g.schedule.Grid[1] *= w.Block[0]
	g.schedule.Grid[2] *= w.Block[1]
	w.pooled = w.Block
	w.Winograd.generate(g)
}
