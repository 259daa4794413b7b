package tables

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"kiln/runtime/data"
)

// Cell is one value of a row: Text in a column of categories, and otherwise
// Number, which is NaN if it is missing.
type Cell struct {
	Number float64
	Text   string
}

// Encoder turns rows into a network's inputs. It is safe for concurrent use.
type Encoder struct {
	table *data.Table
	slots []map[string]int // for each column of categories
}

// NewEncoder returns the encoder of a network that was trained on a table.
func NewEncoder(e *data.Encoding) (*Encoder, error) {
	if e.Table == nil {
		return nil, errors.New("the network was not trained on a table")
	}
	return newEncoder(e.Table), nil
}

func newEncoder(t *data.Table) *Encoder {
	e := &Encoder{t, make([]map[string]int, len(t.Columns))}
	for k, c := range t.Columns {
		if c.Kind == data.Category {
			e.slots[k] = make(map[string]int, len(c.Values))
		}
		for slot, value := range c.Values {
			e.slots[k][value] = slot
		}
	}
	return e
}

// Row writes a row into dst. It has a cell for each of the encoding's Table.Columns.
func (e *Encoder) Row(dst []float32, cells []Cell) error {
	return e.row(dst, cells, notation{decimal: "."})
}

func (e *Encoder) row(dst []float32, cells []Cell, n notation) error {
	columns := e.table.Columns
	if len(cells) != len(columns) || len(dst) != data.Width(columns) {
		return fmt.Errorf("%d cells for %d inputs, but the network has %d columns and %d inputs", len(cells), len(dst), len(columns), data.Width(columns))
	}
	for k, cell := range cells {
		value := cell.Number
		if columns[k].Kind == data.Category {
			value = e.slot(k, n, trim(cell.Text))
		}
		rest := columns[k].Encode(dst, value)
		if math.IsInf(float64(dst[0]), 0) {
			return fmt.Errorf("column %q: %v %w", columns[k].Name, value, errRange)
		}
		dst = rest
	}
	return nil
}

func (e *Encoder) slot(column int, n notation, text string) float64 {
	if slot, found := e.slots[column][n.category(text)]; found {
		return float64(slot)
	}
	return math.NaN()
}

// Read yields each row of a CSV or TSV file, encoded. Columns match by name, in
// any order, or by position if there is no header. A network that was not
// trained on a table takes rows of numbers as they are. The slice passed to
// yield is reused.
func Read(r io.Reader, name string, e *data.Encoding, limits data.Limits, yield func(name string, sample []float32) error) error {
	t := e.Table
	if t == nil {
		t = plainTable(e.Size())
	}
	s, err := newScanner(&limited{r, limits.OrDefault().Bytes}, name, expectationAfter(t))
	if err != nil {
		return err
	}
	columns, err := s.locate(t, inputNames(t))
	if err != nil {
		return err
	}
	encoder, cells, sample := newEncoder(t), make([]Cell, len(columns)), make([]float32, e.Size())
	return s.each(func(row []string) (err error) {
		for k, column := range columns {
			if t.Columns[k].Kind == data.Category {
				cells[k].Text, err = s.text(row, column)
			} else if cells[k].Number, err = s.number(row, column); e.Table == nil && math.IsNaN(cells[k].Number) {
				err = cellError(s.place(), s.names[column], row[column], errors.New("is missing, and the network was not trained to fill it in"))
			}
			if err != nil {
				return err
			}
		}
		if err := encoder.row(sample, cells, s.notation); err != nil {
			return fmt.Errorf("%s: %w", s.place(), err)
		}
		return yield(s.place(), sample)
	})
}

func plainTable(width int) *data.Table {
	t := new(data.Table)
	for i := range width {
		t.Names = append(t.Names, positionalName(i))
		t.Columns = append(t.Columns, data.Column{Name: t.Names[i], Kind: data.Number, Factor: 1})
	}
	return t
}

func inputNames(t *data.Table) []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

func expectationAfter(t *data.Table) expectation {
	want := expectation{usual: t.Decimal, names: inputNames(t)}
	hasNumbers := slices.ContainsFunc(t.Columns, func(c data.Column) bool { return c.Kind != data.Category })
	if !t.Header && !hasNumbers {
		want.header = new(false) // nothing would tell a lone row from a header
	}
	return want
}

// locate finds a fitted table's columns in this file. Without names on both
// sides, the file must have the training file's columns, with or without the target.
func (s *scanner) locate(t *data.Table, names []string) ([]int, error) {
	if s.header != nil {
		if columns, err := s.find(names); err == nil || t.Header {
			return columns, err
		}
	}
	inputs := slices.DeleteFunc(slices.Clone(t.Names), func(name string) bool { return slices.Contains(t.Targets, name) })
	for _, order := range [][]string{t.Names, inputs} {
		if len(order) >= s.used && len(order) <= len(s.names) {
			copy(s.names, order)
			return s.find(names)
		}
	}
	if len(t.Targets) == 0 {
		return nil, fmt.Errorf("%s: a row has %d values, but the network takes %d; it reads pictures, arrays or rows of numbers", s.file, s.used, len(inputs))
	}
	return nil, fmt.Errorf("%s: a row has %d cells; without names to go by, it needs the %d that training had, or %d without the target", s.file, s.used, len(t.Names), len(inputs))
}

// limited fails, instead of ending early, when its reader has too much.
type limited struct {
	io.Reader
	left int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if l.left -= int64(n); l.left < 0 {
		return 0, fmt.Errorf("%w: past the limit on its size", data.ErrTooLarge)
	}
	return n, err
}
