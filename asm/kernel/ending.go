package kernel

import (
	"maps"
	"slices"

	"kiln/asm/expr"
	"kiln/asm/vec"
)

// Ending is what a kernel does with each result while it is in a register.
// The leaves of its expressions are Views and Result.
type Ending struct {
	Stores []Write // every value is computed before any is stored
	Sums   []Write // added to To, which has one value for each channel
}

// Write pairs a value with its destination.
type Write struct {
	To    View
	Value *expr.Expr
}

// ResultLeaf is what Result reads.
type ResultLeaf struct{}

// Result stands for the value that the kernel itself computed.
var Result = expr.Leaf(ResultLeaf{})

func (e Ending) values() []*expr.Expr {
	var values []*expr.Expr
	for _, w := range slices.Concat(e.Stores, e.Sums) {
		values = append(values, w.Value)
	}
	return values
}

// width returns the channels to compute: whole vectors, unless a view forbids it.
func (g *generator) width(e Ending, channels int) int {
	views := expr.Leaves[View](e.values()...)
	for _, w := range e.Stores {
		views = append(views, w.To)
	}
	if slices.ContainsFunc(views, func(v View) bool { return v.Exact }) {
		return channels
	}
	return g.Padded(channels)
}

// cell is one vector of results.
type cell struct {
	at    point
	lanes int
	value vec.Value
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
	if v.Exact {
		return c.lanes
	}
	return g.Lanes
}

func (g *generator) read(v View, c cell) vec.Value {
	if v.Stride[3] == 0 {
		return g.Broadcast(g.at(v, c.at))
	}
	return g.LoadFirst(g.at(v, c.at), g.lanesOf(v, c))
}

func (g *generator) write(v View, c cell, value vec.Value) {
	perWord := max(v.PerWord, 1)
	c.at[3] = c.at[3].Over(perWord)
	g.StoreFirst(g.at(v, c.at), value, g.lanesOf(v, c)/perWord)
}

// evaluate computes x for a cell, given the values of some nodes.
func (g *generator) evaluate(x *expr.Expr, c cell, known map[*expr.Expr]vec.Value) vec.Value {
	if v, ok := known[x]; ok {
		return v
	}
	switch view, isView := x.Leaf.(View); {
	case x.Op == vec.Const:
		return g.Const(x.Value)
	case x == Result:
		return c.value
	case isView:
		known[x] = g.read(view, c)
	default:
		args := make([]vec.Value, len(x.Args))
		for _, leaves := range []bool{false, true} { // leaves last, so that they hold registers briefly
			for i, arg := range x.Args {
				if (arg.Args == nil) == leaves {
					args[i] = g.evaluate(arg, c, known)
				}
			}
		}
		known[x] = g.DoWith(x.Op, x.Imm, args...)
	}
	return known[x]
}

// finish applies an ending to cells.
func (g *generator) finish(e Ending, cells []cell) { g.finishKnowing(e, cells, nil) }

func (g *generator) finishKnowing(e Ending, cells []cell, across map[*expr.Expr]vec.Value) {
	sums, stored := make([]vec.Value, len(e.Sums)), make([]vec.Value, len(e.Stores))
	for i, c := range cells {
		known := maps.Collect(maps.All(across))
		for k, w := range e.Stores {
			stored[k] = g.evaluate(w.Value, c, known)
		}
		for k, w := range e.Sums {
			switch {
			case sums[k] == 0:
				sums[k] = g.evaluate(w.Value, c, known)
			case w.Value.Op == vec.Mul:
				sums[k] = g.Do(vec.MulAdd, g.evaluate(w.Value.Args[0], c, known), g.evaluate(w.Value.Args[1], c, known), sums[k])
			default:
				sums[k] = g.Do(vec.Add, g.evaluate(w.Value, c, known), sums[k])
			}
		}
		for k, w := range e.Stores {
			g.write(w.To, c, stored[k])
		}
		if i+1 == len(cells) || cells[i+1].at[3] != c.at[3] {
			for k, w := range e.Sums {
				g.addTo(g.at(w.To, c.at), sums[k])
			}
			clear(sums)
		}
	}
}

func (g *generator) addTo(to vec.Address, v vec.Value) { g.Store(to, g.Do(vec.Add, v, g.Load(to))) }
