package tables

import (
	"fmt"

	"kiln/runtime/data"
)

// plainTable is how a network that was not trained on a table reads rows: as it does an array.
func plainTable(width int) *data.Table {
	t := new(data.Table)
	for i := range width {
		t.Names = append(t.Names, positionalName(i))
		t.Columns = append(t.Columns, data.Column{Name: t.Names[i], Kind: data.Number, Factor: 1})
	}
	return t
}

// levels decides how the rows are scaled, by one in every stride.
func (r *rowReader) levels(e *data.Encoding, limits data.Limits, stride int) (data.Levels, error) {
	ranges, values := new(data.Ranges), make([]float32, len(r.cells))
	err := r.judge(stride, func() {
		for k, cell := range r.cells {
			values[k] = float32(cell.Number)
		}
		ranges.Add(values)
	})
	if err != nil {
		return data.Levels{}, err
	}
	levels, err := e.ArrayLevels(false, limits, ranges)
	if err != nil {
		err = fmt.Errorf("%s: %w", r.file, err)
	}
	return levels, err
}

// ranges sums up rows from all over the table.
func (s *samples) ranges() *data.Ranges {
	const mostRows = 512
	ranges, values := new(data.Ranges), make([]float32, data.Width(s.table.Columns))
	for row := 0; row < len(s.lines); row += len(s.lines)/mostRows | 1 {
		s.Sample(row, values)
		ranges.Add(values)
	}
	return ranges
}
