package xlsx

import (
	"fmt"
	"strconv"
)

// The size of a sheet.
const (
	mostRows    = 1 << 20
	mostColumns = 1 << 14
)

// storedCell is a cell as the sheet's XML has it.
type storedCell struct {
	line, column, style  int
	kind, value, formula []byte
	hasFormula           bool // one that is shared has its text in the first of its cells only
}

func (c *storedCell) name() string { return columnName(c.column) + strconv.Itoa(c.line) }

func columnName(column int) string {
	if column < 0 {
		return ""
	}
	return columnName(column/26-1) + string(rune('A'+column%26))
}

// cutColumn parts a name such as B7 into a column, which is -1 if there is none, and the rest.
func cutColumn(name []byte) (column int, rest []byte) {
	const lowerCase = 'a' - 'A'
	for ; len(name) > 0 && name[0]|lowerCase >= 'a' && name[0]|lowerCase <= 'z' && column <= mostColumns; name = name[1:] {
		column = 26*column + int(name[0]|lowerCase-'a') + 1
	}
	return column - 1, name
}

// eachStored calls visit with each cell that has a value or a formula, and endRow after each row. The cell is reused.
func eachStored(part []byte, visit func(*storedCell), endRow func(line int) error) error {
	e, c := elementsOf(part), new(storedCell)
	e.each("sheetData", func() {
		e.each("row", func() {
			c.startRow(e)
			e.each("c", func() {
				if c.read(e); len(c.value) > 0 || c.hasFormula {
					visit(c)
				}
			})
			e.fail(endRow(c.line))
		})
	})
	return e.err
}

func (c *storedCell) startRow(e *elements) {
	line := c.line + 1
	if e.attribute("r") != nil {
		line = e.whole("r")
	}
	if line <= c.line || line > mostRows {
		e.fail(fmt.Errorf("row %.20s is out of place", e.attribute("r")))
	}
	c.line, c.column = line, -1
}

func (c *storedCell) read(e *elements) {
	column, name := c.column+1, e.attribute("r")
	if len(name) > 0 {
		column, _ = cutColumn(name)
	}
	if column <= c.column || column >= mostColumns {
		e.fail(fmt.Errorf("cell %.20s is out of place", name))
	}
	c.column, c.style, c.kind = column, e.whole("s"), e.attribute("t")
	c.value, c.formula, c.hasFormula = c.value[:0], c.formula[:0], false
	for child := range e.children() {
		switch string(child) {
		case "v":
			c.value = e.appendText(c.value[:0])
		case "is":
			c.value = e.appendRichText(c.value[:0])
		case "f":
			c.formula, c.hasFormula = e.appendText(c.formula), true
		}
	}
}
