package xlsx

import (
	"errors"
	"fmt"
	"sync"

	"kiln/runtime/data/internal/lazy"
	"kiln/runtime/data/sheets"
)

func (b *workbook) writeSheet(w *sheets.Writer, sheet listedSheet) error {
	part, err := b.unpack(sheet.part)
	if err != nil {
		return err
	}
	if part == nil {
		return errors.New("the workbook lacks it")
	}
	// Programs that cannot calculate leave every result empty, or every result 0.
	zerosAreUnset := sync.OnceValue(func() bool { return b.stale && !isCalculated(part) })
	merged := readMerges(part)
	var row []sheets.Cell
	w.Begin(sheet.name, true)
	return eachStored(part, func(c *storedCell) {
		switch {
		case c.sumsUpItsColumn():
			w.Fail(fmt.Errorf("the formula in %s sums up its column, so this looks like a row of totals; remove it", c.name()))
		case c.hasFormula && (len(c.value) == 0 && !c.holdsText() || string(c.value) == "0" && zerosAreUnset()):
			w.Fail(fmt.Errorf("the formula in %s was never calculated; open the workbook, recalculate it and save it", c.name()))
		case len(c.value) > 0:
			cell, err := b.cell(c)
			w.Fail(err)
			if cell.Column = c.column; cell.Text != "" {
				row = append(row, cell)
			}
		}
	}, func(line int) error {
		for _, cell := range merged.fill(row, line) {
			w.Add(cell.Column, cell)
		}
		row = row[:0]
		return w.End(line)
	})
}

func (c *storedCell) holdsText() bool {
	kind := string(c.kind)
	return kind == "s" || kind == "str" || kind == "inlineStr" || kind == "e"
}

var summary = lazy.Regexp(`^\+?(?i:SUM|AVERAGE|MEDIAN|SUBTOTAL)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?\d+\)$`)

func (c *storedCell) sumsUpItsColumn() bool {
	if len(c.formula) == 0 {
		return false
	}
	columns, own := summary().FindSubmatch(c.formula), columnName(c.column)
	return columns != nil && string(columns[1]) == own && string(columns[2]) == own
}

// isCalculated reports whether some formula has a result other than 0.
func isCalculated(part []byte) (found bool) {
	_ = eachStored(part, func(c *storedCell) { // writing the sheet reports any fault
		found = found || c.hasFormula && len(c.value) > 0 && string(c.value) != "0"
	}, func(int) error { return nil })
	return found
}
