package kernel

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/vec"
)

// evaluation computes expressions for a few cells of one vector of channels
// side by side. They share each constant and per-channel operand, and their
// chains of operations overlap.
type evaluation struct {
	*generator
	cells  []cell
	across rowValues
	known  map[*expr.Expr][]vec.Value
}

func (g *generator) evaluation(cells []cell, across rowValues) evaluation {
	return evaluation{g, cells, across, map[*expr.Expr][]vec.Value{}}
}

func (e evaluation) of(x *expr.Expr) []vec.Value {
	if values, ok := e.known[x]; ok {
		return values
	}
	if rows, ok := e.across[x]; ok {
		return rows[e.cells[0].row:][:len(e.cells)]
	}
	if x.Op == vec.Const {
		return slices.Repeat([]vec.Value{e.Const(x.Value)}, len(e.cells))
	}
	if view, isView := x.Leaf.(View); isView && view.Slots > 1 {
		e.known[x] = e.readSlots(view, e.cells)
		return e.known[x]
	}
	operands := make([][]vec.Value, len(x.Args))
	for _, leaves := range []bool{false, true} { // leaves last, so that they hold registers briefly
		for k, arg := range x.Args {
			if (arg.Args == nil) == leaves {
				operands[k] = e.of(arg)
			}
		}
	}
	values := make([]vec.Value, len(e.cells))
	for i, c := range e.cells {
		switch view, isView := x.Leaf.(View); {
		case x == Result:
			values[i] = c.value
		case isView && i > 0 && e.at(view, c.at) == e.at(view, e.cells[0].at) && c.gap(view) == e.cells[0].gap(view):
			values[i] = values[0]
		case isView:
			values[i] = e.read(view, c)
		default:
			args := make([]vec.Value, len(operands))
			for k := range args {
				args[k] = operands[k][i]
			}
			values[i] = e.DoWith(x.Op, x.Imm, args...)
		}
	}
	e.known[x] = values
	return values
}

// sum returns sum, which may be none, plus x at every cell.
func (e evaluation) sum(sum vec.Value, x *expr.Expr) vec.Value {
	for _, v := range e.of(x) {
		if sum == 0 {
			sum = v
		} else {
			sum = e.Do(vec.Add, v, sum)
		}
	}
	return sum
}
