package xlsx

import (
	"bytes"
	"slices"
	"strconv"

	"kiln/runtime/data/sheets"
)

// merges repeats the value of merged cells in each of their rows. It does not
// repeat it across their columns, where it is a title or heads a group.
type merges struct {
	waiting []merge       // by their first lines
	open    map[int]merge // by column
}

type merge struct {
	column, top, bottom int
	value               sheets.Cell
}

// readMerges looks ahead, since a sheet lists them after its rows.
func readMerges(part []byte) *merges {
	m := &merges{open: map[int]merge{}}
	if !bytes.Contains(part, []byte("mergeCell")) {
		return m
	}
	e := elementsOf(part) // writing the sheet reports any fault
	e.each("mergeCells", func() {
		e.each("mergeCell", func() {
			first, last, _ := bytes.Cut(e.attribute("ref"), []byte(":"))
			column, top := placeOf(first)
			if _, bottom := placeOf(last); bottom > top {
				m.waiting = append(m.waiting, merge{column: column, top: top, bottom: bottom})
			}
		})
	})
	slices.SortFunc(m.waiting, func(a, b merge) int { return a.top - b.top })
	return m
}

func placeOf(name []byte) (column, line int) {
	column, digits := cutColumn(name)
	line, _ = strconv.Atoi(string(digits)) // no row has line 0
	return column, line
}

// fill completes the rows, which it must be given in order, with their cells in order.
func (m *merges) fill(cells []sheets.Cell, line int) []sheets.Cell {
	if len(cells) == 0 { // or a tall title would be rows of data
		return nil
	}
	for ; len(m.waiting) > 0 && m.waiting[0].top <= line; m.waiting = m.waiting[1:] {
		merged := m.waiting[0]
		i, found := slices.BinarySearchFunc(cells, merged.column, func(c sheets.Cell, column int) int { return c.Column - column })
		if found && merged.top == line {
			merged.value = cells[i]
			m.open[merged.column] = merged
		}
	}
	if len(m.open) == 0 {
		return cells
	}
	cells = slices.DeleteFunc(cells, func(c sheets.Cell) bool { return m.open[c.Column].bottom >= line })
	for column, merged := range m.open {
		if line > merged.bottom {
			delete(m.open, column)
		} else {
			cells = append(cells, merged.value)
		}
	}
	return cells
}
