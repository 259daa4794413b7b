package kernel

import (
	"math"
	"slices"

	"kiln/asm/expr"
	"kiln/asm/vec"
)

// rowValues holds, for each position of a group, the values that are the same in all its channels.
type rowValues map[*expr.Expr][]vec.Value

// rows makes one pass over a position's channels for each value that is taken across them, and one
// more for the epilogue. Each pass waits for the one before, so a few positions go side by side.
func (m Map) rows(g *generator, across []*expr.Expr) {
	axis, together := 2, max(1, g.Registers/8)
	if m.Size[1]*m.Size[2] == 1 && m.Size[0] == 0 {
		axis = 0
	}
	sharesTotal := slices.ContainsFunc(m.Epilogue.Stores, func(w Write) bool { return w.To.Stride[axis] == 0 })
	if sharesTotal || !g.Assembly {
		together = 1
	}
	g.parts(whole(m.Size), [4]int{1, 1, 1, g.Lanes}, func(r region) {
		groups := func(r region) {
			g.blocks(r, [4]int{1, 1, evenly(r[2].size, together)}, func(group region) { m.rowGroup(g, group, across) })
		}
		switch {
		case axis == 0:
			g.samples(r, together, func(group region) { m.rowGroup(g, group, across) })
		case r[0].size == 0:
			g.samples(r, 1, groups)
		default:
			groups(r)
		}
	})
}

func (m Map) rowGroup(g *generator, group region, across []*expr.Expr) {
	known := rowValues{}
	for _, x := range across {
		known[x] = g.reduceRows(x, group, known)
		for _, y := range derivedAcross(m.Epilogue.values(), known) {
			known[y] = g.evaluation(rowCells(len(known[x])), known).of(y)
		}
	}
	if m.Epilogue.Sums == nil && !slices.ContainsFunc(m.Epilogue.Stores, func(w Write) bool { return w.To.Stride[3] != 0 }) {
		group[3].size = min(group[3].size, g.Lanes) // a row has one result
	}
	group.cut(g.Tiles, 3, g.Lanes, func(r region) { g.finishKnowing(m.Epilogue, g.numberedCells(r), known) })
}

// numberedCells returns the cells of one vector of a group's channels, each with its row.
func (g *generator) numberedCells(r region) []cell {
	cells := g.cells(r)
	for i := range cells {
		cells[i].row = i
	}
	return cells
}

// longRow is a number of vectors whose sum needs compensating. Its mean may be far larger than its deviation.
const longRow = 1 << 9

// A lone row of cheap terms would wait for its total, so it first combines runs of vectors.
const cheapTerm, runVectors = 3, 16

func (g *generator) reduceRows(x *expr.Expr, group region, known rowValues) (totals []vec.Value) {
	neutral := 0.0
	if x.Op == vec.Max {
		neutral = math.Inf(-1)
	}
	var lost []vec.Value
	for range group[0].size * group[1].size * group[2].size {
		totals, lost = append(totals, g.Const(neutral)), append(lost, g.Const(0))
	}
	run := g.Lanes
	if len(totals) == 1 && len(expr.Nodes(x.Args[0])) <= cheapTerm && g.Vectors(group[3].size) > 2*runVectors {
		run *= runVectors
	}
	group.cut(g.Tiles, 3, run, func(r region) {
		terms := make([]vec.Value, len(totals))
		g.vectors(r[3], func(first vec.Index, lanes int) {
			r[3] = span{first, lanes}
			values := g.evaluation(g.numberedCells(r), known).of(x.Args[0])
			if group[3].size <= g.Lanes { // the row is one vector, so later passes need not make it again
				known[x.Args[0]] = values
			}
			for i, value := range values {
				if value = g.KeepFirst(value, lanes, neutral); terms[i] != 0 {
					value = g.Do(x.Op, terms[i], value)
				}
				terms[i] = value
			}
		})
		for i, term := range terms {
			if x.Op == vec.Add && g.Vectors(group[3].size) > longRow {
				g.addCompensated(totals[i], lost[i], term)
			} else {
				g.UpdateWith(totals[i], x.Op, x.Imm, totals[i], term)
			}
		}
	})
	for i, total := range totals {
		totals[i] = g.Reduce(x.Op, total)
	}
	return totals
}

func rowCells(count int) (cells []cell) {
	for row := range count {
		cells = append(cells, cell{row: row})
	}
	return cells
}

// derivedAcross lists what can be worked out from constants and the known values that are
// taken across channels, such as one over a deviation, and is not known yet.
func derivedAcross(values []*expr.Expr, known rowValues) (derived []*expr.Expr) {
	uniform := map[*expr.Expr]bool{}
	for _, x := range expr.Nodes(values...) {
		varies := func(arg *expr.Expr) bool { return !uniform[arg] && arg.Op != vec.Const }
		uniform[x] = x.Across && known[x] != nil || !x.Across && x.Args != nil && !slices.ContainsFunc(x.Args, varies)
		if uniform[x] && known[x] == nil {
			derived = append(derived, x)
		}
	}
	return derived
}
