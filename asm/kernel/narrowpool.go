package kernel

import (
	"kiln/asm/target"
	"kiln/asm/vec"
)

// NarrowPool takes the maximum of each window of integers that share words. It has no
// epilogue but one store of its Result.
type NarrowPool struct {
	Pool
	Larger vec.Op // of two words, number by number
}

// Bind takes the image.
func (p NarrowPool) Bind(space [4]int, inputs []View, e Epilogue) Core {
	p.Pool = p.Pool.Bind(space, inputs, e).(Pool)
	return p
}

// Traits implements Core.
func (p NarrowPool) Traits() Traits { return Traits{Algorithm: "int8", Partial: true, Sliding: p} }

// WeightUse implements Core.
func (NarrowPool) WeightUse(target.Set) WeightUse { return WeightUse{} }

// Split implements Core.
func (p NarrowPool) Split(set target.Set, parts int) Schedule { return p.Pool.Split(set, parts) }

// Cycles implements Core.
func (p NarrowPool) Cycles(set target.Set, microbatch int) float64 {
	p.Channels = ceilDiv(p.Channels, p.In.PerWord)
	return p.Pool.Cycles(set, microbatch) / 2
}

// Band implements Sliding.
func (p NarrowPool) Band(outputs, inputs int, padding [2]int) Core {
	p.Pool = p.Pool.Band(outputs, inputs, padding).(Pool)
	return p
}

func (p NarrowPool) generate(g *generator) {
	out := p.Epilogue.Stores[0].To
	p.windows(g, g.Padded(p.Channels)/p.In.PerWord, func(w poolWindow) {
		for i := range w.outputs {
			w.outputs[i].value = g.Word(leastWord[p.Larger])
		}
		w.each(func(i int, inputs []cell) {
			for _, c := range inputs {
				g.Update(w.outputs[i].value, p.Larger, w.outputs[i].value, g.LoadFirst(g.at(p.In, c.at), c.lanes))
			}
		})
		for _, c := range w.outputs {
			g.StoreFirst(g.at(out, c.at), c.value, c.lanes)
		}
	}, func(region) {})
}

var leastWord = map[vec.Op]uint32{vec.MaxBytes: 0, vec.MaxSignedBytes: 0x80808080, vec.MaxShorts: 0x80008000}
