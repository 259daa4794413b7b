package kernel

import "kiln/asm/vec"

// slotsInTurn is how many copies of an array one turn of a loop takes.
const slotsInTurn = 4

func (g *generator) cellAt(v View, c cell) vec.Address { return g.at(v, c.at).Add(c.slot, v.SlotWords) }

// eachSlot calls body for each copy of a view, from a first one on.
func (g *generator) eachSlot(v View, first int, body func(slot vec.Index)) {
	g.Tiles(max(v.Slots, 1)-first, slotsInTurn, func(start vec.Index, count int) {
		for i := range count {
			body(start.Plus(first + i))
		}
	})
}

// readSlots returns the total of a view's copies at each cell, added in their order.
func (g *generator) readSlots(v View, cells []cell) []vec.Value {
	totals := make([]vec.Value, len(cells))
	for i, c := range cells {
		totals[i] = g.read(v, c)
	}
	g.eachSlot(v, 1, func(slot vec.Index) {
		for i, c := range cells {
			c.slot = slot
			g.Update(totals[i], vec.Add, totals[i], g.read(v, c))
		}
	})
	return totals
}
