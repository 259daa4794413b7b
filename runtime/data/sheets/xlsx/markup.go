package xlsx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"kiln/runtime/data/internal/lazy"
	"kiln/runtime/data/sheets"
)

// markup is what a sheet says about its values. excelize streams the values
// alone; it gives the rest only by cell, with the whole sheet in memory many times over.
type markup struct {
	rows       [][]mark // from the first line to the last that has a value
	merges     merges
	calculated bool // some formula has a result other than 0

	line, places int // while reading; places counts the empty cells before a value too
	cell         mark
	inside       string // the element whose text comes next
}

// mark is what is said of a cell that has a value or a formula.
type mark struct {
	column, style int32
	kind          kind
	formula       bool
	total         bool // the formula sums up its own column
}

func (m mark) name(line int) string {
	name, _ := excelize.CoordinatesToCellName(int(m.column)+1, line) // it was made from one
	return name
}

type kind uint8

const (
	number kind = iota
	text        // or an error, such as #DIV/0!
	truth
	isoDate
)

var kinds = map[string]kind{"s": text, "str": text, "inlineStr": text, "e": text, "b": truth, "d": isoDate}

func readMarkup(part []byte, w *sheets.Writer) (*markup, error) {
	m := new(markup)
	decoder := xml.NewDecoder(bytes.NewReader(part))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // all that is read here is ASCII
	for depth := 0; ; {
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth <= valueDepth {
				err = errors.Join(m.take(token, depth), w.Admit(int64(m.places)))
			}
		case xml.CharData:
			m.takeText(token)
		case xml.EndElement:
			depth, m.inside = depth-1, ""
		}
		switch {
		case errors.Is(err, io.EOF) && depth == 0 && len(part) > 0:
			m.merges.sort()
			return m, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("it is cut short")
		case err != nil:
			return nil, err
		}
	}
}

// The depths of a sheet's elements, where the worksheet's is 1.
const (
	rowDepth = 3 + iota
	cellDepth
	valueDepth
)

func (m *markup) take(element xml.StartElement, depth int) error {
	switch name := element.Name.Local; {
	case depth == rowDepth && name == "row":
		return m.startRow(attribute(element, "r"))
	case depth == rowDepth && name == "mergeCell":
		first, last, _ := strings.Cut(attribute(element, "ref"), ":")
		m.merges.add(first, last)
	case depth == cellDepth && name == "c":
		return m.startCell(element)
	case depth == valueDepth && m.line > 0 && (name == "v" || name == "is" || name == "f"):
		m.inside = name
		m.markCell(name == "f")
	}
	return nil
}

var summary = lazy.Regexp(`^\+?(?i:SUM|AVERAGE|MEDIAN|SUBTOTAL)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?\d+\)$`)

func (m *markup) takeText(text []byte) {
	if m.inside == "" || len(m.rows[m.line-1]) == 0 {
		return
	}
	cell := &m.rows[m.line-1][len(m.rows[m.line-1])-1]
	if m.inside == "v" {
		m.calculated = m.calculated || cell.formula && string(text) != "0"
	} else if columns := summary().FindSubmatch(text); columns != nil && m.inside == "f" {
		own, _ := excelize.ColumnNumberToName(int(cell.column) + 1) // one out of range matches no range
		cell.total = string(columns[1]) == own && string(columns[2]) == own
	}
}

func (m *markup) startRow(written string) error {
	line := m.line + 1
	if written != "" {
		line, _ = strconv.Atoi(written)
	}
	if line <= m.line || line > excelize.TotalRows {
		return fmt.Errorf("row %.20s is out of place", written)
	}
	m.line, m.cell = line, mark{column: -1}
	return nil
}

func (m *markup) startCell(element xml.StartElement) error {
	column := m.cell.column + 1
	if name := attribute(element, "r"); name != "" {
		written, _, err := excelize.CellNameToCoordinates(name)
		if err != nil || written <= int(column) {
			return fmt.Errorf("cell %.20s is out of place", name)
		}
		column = int32(written - 1)
	}
	style, _ := strconv.ParseInt(attribute(element, "s"), 10, 32) // none is 0
	m.cell = mark{column: column, style: int32(style), kind: kinds[attribute(element, "t")]}
	return nil
}

func (m *markup) markCell(formula bool) {
	for len(m.rows) < m.line {
		m.rows = append(m.rows, nil)
	}
	row, previous := m.rows[m.line-1], int32(-1)
	if len(row) > 0 {
		previous = row[len(row)-1].column
	}
	if m.cell.formula = formula; m.cell.column > previous { // a formula comes before its result
		m.rows[m.line-1], m.places = append(row, m.cell), m.places+int(m.cell.column-previous)
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
