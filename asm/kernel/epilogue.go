package kernel

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/vec"
)

// Epilogue is what a kernel does with each result while it is in a register.
// The leaves of its expressions are Views and Result.
type Epilogue struct {
	Stores []Write // every value is computed before any is stored
	Sums   []Write // added to To, which has one value for each channel
}

// Write pairs a value with its destination.
type Write struct {
	To    View
	Value *expr.Expr
	Lost  int // of a sum: if not 0, what rounding loses is kept so many words after it
}

// ResultLeaf is what Result reads.
type ResultLeaf struct{}

// Result stands for the value that the kernel itself computed.
var Result = expr.Leaf(ResultLeaf{})

func (e Epilogue) values() []*expr.Expr {
	var values []*expr.Expr
	for _, w := range slices.Concat(e.Stores, e.Sums) {
		values = append(values, w.Value)
	}
	return values
}

func (e Epilogue) views() []View {
	views := expr.Leaves[View](e.values()...)
	for _, w := range e.Stores {
		views = append(views, w.To)
	}
	for i, v := range views {
		views[i].updated = v.inPanels() && slices.ContainsFunc(e.Stores, func(w Write) bool { return w.To == v })
	}
	return views
}

// width returns the channels to compute: whole vectors, unless a view forbids it,
// or the last is empty enough to share with another.
func (g *generator) width(e Epilogue, channels int) int {
	if g.Assembly && 2*(channels%g.Lanes) <= g.Lanes || slices.ContainsFunc(e.views(), func(v View) bool { return v.Exact }) {
		return channels
	}
	return g.Padded(channels)
}

// cell is one vector of results.
type cell struct {
	at    point
	lanes int
	value vec.Value
	pair  [3]int    // if not zero, the vector's second half is for the position this far on
	row   int       // its position's place in any rowValues
	slot  vec.Index // the copy of a view that it is in
}

// vectors calls body for each vector of a span of channels, unrolled.
func (g *generator) vectors(channels span, body func(first vec.Index, lanes int)) {
	for c := 0; c < channels.size; c += g.Lanes {
		body(channels.first.Plus(c), min(g.Lanes, channels.size-c))
	}
}

// cells lists a region's cells, those of one vector of channels together.
func (g *generator) cells(r region) []cell {
	var cells []cell
	g.vectors(r[3], func(channel vec.Index, lanes int) {
		r.each(func(at point, _ [3]int) {
			at[3] = channel
			cells = append(cells, cell{at: at, lanes: lanes})
		})
	})
	return cells
}

func (g *generator) lanesOf(v View, c cell) int {
	switch {
	case v.Exact:
		return c.lanes
	case v.Half && !c.paired():
		return g.Lanes / 2
	}
	return g.Lanes
}

func (g *generator) read(v View, c cell) vec.Value {
	if g.apart(v, c) {
		first, second := c.halves()
		return g.lowHalves(g.read(v, first), g.read(v, second))
	}
	if v.Stride[3] == 0 {
		return g.Broadcast(g.cellAt(v, c))
	}
	return g.LoadFirst(g.wordsOf(v, c))
}

func (g *generator) write(v View, c cell, value vec.Value) {
	if g.apart(v, c) {
		first, second := c.halves()
		g.write(v, first, value)
		g.write(v, second, g.secondHalf(v, value))
		return
	}
	if v.Bypass {
		g.StorePast(g.at(v, c.at), value)
		return
	}
	to, words := g.wordsOf(v, c)
	g.StoreFirst(to, value, words)
}

// wordsOf returns the memory that a cell has in a view.
func (g *generator) wordsOf(v View, c cell) (first vec.Address, count int) {
	perWord := max(v.PerWord, 1)
	c.at[3] = c.at[3].Over(perWord)
	return g.cellAt(v, c), g.lanesOf(v, c) / perWord
}

// finish applies an epilogue to cells.
func (g *generator) finish(e Epilogue, cells []cell) {
	pairs, singles := g.pairUp(e, cells)
	g.finishKnowing(e, singles, nil)
	g.finishKnowing(e, pairs, nil)
}

func (g *generator) finishKnowing(e Epilogue, cells []cell, across rowValues) {
	held := 0 // results that wait in registers
	if len(cells) > 0 && cells[0].value != 0 {
		held = len(cells)
	}
	sums, shared := make([]vec.Value, len(e.Sums)), held > 0 && len(expr.Nodes(e.values()...)) >= sharedEpilogue
	for len(cells) > 0 {
		const perCell, most = 2, 4
		count := 1
		for count < min(len(cells), most, (g.Registers-held-len(sums)-1)/perCell) && cells[count].at[3] == cells[0].at[3] && g.Assembly {
			count++
		}
		if batch := g.evaluation(cells[:count], across); shared {
			g.recurring("epilogue", func() { batch.finish(e, sums) })
		} else {
			batch.finish(e, sums)
		}
		if count == len(cells) || cells[count].at[3] != cells[0].at[3] {
			for k, w := range e.Sums {
				if cells[0].paired() {
					sums[k] = g.Do(vec.Add, sums[k], g.highHalf(sums[k]))
				}
				g.addToSum(w, g.at(w.To, cells[0].at), sums[k])
			}
			clear(sums)
		}
		cells, held = cells[count:], max(0, held-count)
	}
}

// sharedEpilogue is the length from which each batch of a tile's cells is worth writing only once.
const sharedEpilogue = 10

// finish makes the stores of a batch of cells, and adds to the sums.
func (e evaluation) finish(epilogue Epilogue, sums []vec.Value) {
	stored := make([][]vec.Value, len(epilogue.Stores))
	for k, w := range epilogue.Stores {
		stored[k] = e.of(w.Value)
	}
	for k, w := range epilogue.Sums {
		sums[k] = e.sum(sums[k], w.Value)
	}
	for k, w := range epilogue.Stores {
		e.eachSlot(w.To, 0, func(slot vec.Index) {
			for i, c := range e.cells {
				c.slot = slot
				e.write(w.To, c, stored[k][i])
			}
		})
	}
}

func (g *generator) addTo(to vec.Address, v vec.Value) { g.Store(to, g.Do(vec.Add, v, g.Load(to))) }

func (g *generator) addToSum(w Write, to vec.Address, v vec.Value) {
	if w.Lost == 0 {
		g.addTo(to, v)
		return
	}
	total, lost := g.compensatedSum(g.Load(to), g.Load(to.Plus(w.Lost)), v)
	g.Store(to, total)
	g.Store(to.Plus(w.Lost), lost)
}

// compensatedSum is a step of Kahan's summation.
func (g *generator) compensatedSum(total, lost, x vec.Value) (newTotal, newLost vec.Value) {
	x = g.Do(vec.Add, x, lost)
	sum := g.Do(vec.Add, total, x)
	return sum, g.Do(vec.Sub, x, g.Do(vec.Sub, sum, total))
}

// addCompensated is compensatedSum on values that a loop carries.
func (g *generator) addCompensated(total, lost, x vec.Value) {
	sum, rest := g.compensatedSum(total, lost, x)
	g.Update(lost, vec.Move, rest)
	g.Update(total, vec.Move, sum)
}
