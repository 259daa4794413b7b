package xlsx

import (
	"slices"

	"github.com/xuri/excelize/v2"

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

func (m *merges) add(first, last string) {
	column, top, err := excelize.CellNameToCoordinates(first)
	if _, bottom, _ := excelize.CellNameToCoordinates(last); err == nil && bottom > top {
		m.waiting = append(m.waiting, merge{column: column - 1, top: top, bottom: bottom})
	}
}

func (m *merges) sort() {
	slices.SortFunc(m.waiting, func(a, b merge) int { return a.top - b.top })
	m.open = map[int]merge{}
}

// fill completes the rows, which it must be given in order.
func (m *merges) fill(cells []sheets.Cell, line int) []sheets.Cell {
	for column, merged := range m.open {
		switch {
		case line > merged.bottom:
			delete(m.open, column)
		case len(cells) > 0: // or a tall title would be rows of data
			cells = append(cells, make([]sheets.Cell, max(column+1-len(cells), 0))...)
			cells[column] = merged.value
		}
	}
	for ; len(m.waiting) > 0 && m.waiting[0].top <= line; m.waiting = m.waiting[1:] {
		if merged := m.waiting[0]; merged.column < len(cells) {
			merged.value = cells[merged.column]
			m.open[merged.column] = merged
		}
	}
	return cells
}
