package tables

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"kiln/runtime/data"
)

// Cell is one value of a row: Text in a column of categories, dates or text, and
// otherwise Number, which is NaN if it is missing.
type Cell struct {
	Number float64
	Text   string
}

// Encoder turns rows into a network's inputs. It is safe for concurrent use.
type Encoder struct {
	table  *data.Table
	values []*data.NameIndex // of each column of categories: those with an input, then the rare ones

	vocabularies []*vocabulary // of each column of text
}

// NewEncoder returns the encoder of a network that was trained on a table.
func NewEncoder(e *data.Encoding) (*Encoder, error) {
	if e.Table == nil {
		return nil, errors.New("the network was not trained on a table")
	}
	return encoderFor(e.Table), nil
}

// lastEncoder spares a server the indexing of a large vocabulary for every request.
var lastEncoder atomic.Pointer[Encoder]

// encoderFor takes a table that will not change.
func encoderFor(t *data.Table) *Encoder {
	e := lastEncoder.Load()
	if e == nil || e.table != t {
		e = newEncoder(t)
		lastEncoder.Store(e)
	}
	return e
}

func newEncoder(t *data.Table) *Encoder {
	e := &Encoder{t, make([]*data.NameIndex, len(t.Columns)), make([]*vocabulary, len(t.Columns))}
	for k := range t.Columns {
		switch c := &t.Columns[k]; c.Kind {
		case data.Category:
			e.values[k] = c.Index()
		case data.Text:
			e.vocabularies[k] = newVocabulary(c)
		}
	}
	return e
}

// Row writes a row into dst, and returns the columns in which it is unlike the
// training rows. It has a cell for each of the encoding's Table.Columns.
func (e *Encoder) Row(dst []float32, cells []Cell) (unusual []string, err error) {
	return e.row(dst, cells, notation{decimal: "."})
}

func (e *Encoder) row(dst []float32, cells []Cell, n notation) (unusual []string, err error) {
	columns := e.table.Columns
	if len(cells) != len(columns) || len(dst) != data.Width(columns) {
		return nil, fmt.Errorf("%d cells for %d inputs, but the network has %d columns and %d inputs", len(cells), len(dst), len(columns), data.Width(columns))
	}
	for k, cell := range cells {
		c := &columns[k]
		value, odd := e.read(k, cell, n)
		if odd.isUnusualIn(c.Seen) {
			unusual = append(unusual, c.Name)
		}
		if c.Kind == data.Text {
			dst = c.EncodeTerms(dst, e.vocabularies[k].weigh(trim(cell.Text)))
			continue
		}
		if c.Kind == data.Date && math.IsNaN(value) {
			if _, err := readDateAs(cell.Text, c); err != nil {
				return nil, fmt.Errorf("column %q: %.60q %w", c.Name, cell.Text, err)
			}
		}
		rest := c.Encode(dst, value)
		if math.Abs(value) > math.MaxFloat32 || math.IsInf(float64(dst[0]), 0) {
			return nil, fmt.Errorf("column %q: %v %w", c.Name, value, errRange)
		}
		dst = rest
	}
	return unusual, nil
}

// read returns a cell of column k as Column.Encode takes it, and how it compares with training's.
func (e *Encoder) read(k int, cell Cell, n notation) (float64, oddity) {
	switch c := &e.table.Columns[k]; c.Kind {
	case data.Category:
		return readCategory(c, e.values[k], cell, n)
	case data.Date:
		days, err := readDateAs(cell.Text, c)
		if errors.Is(err, errZone) { // which is no drift: the row's error names it
			return math.NaN(), usual
		}
		if err != nil {
			return math.NaN(), unseen
		}
		return days, oddityIn(c, days)
	case data.Text:
		if data.IsMissing(trim(cell.Text)) {
			return 0, blank
		}
		return 0, usual
	default:
		return cell.Number, oddityIn(c, cell.Number)
	}
}

func readCategory(c *data.Column, index *data.NameIndex, cell Cell, n notation) (float64, oddity) {
	odd := usual
	place, found := index.Exact(cell.Text)
	if !found || cell.Text == "" {
		text := spelling(trim(cell.Text))
		if place, found = index.Find(text); !found {
			place, found = index.Find(n.plainForm(text))
		}
		if data.IsMissing(text) {
			odd = blank
		} else if !found {
			place, odd = lastResort(c, text)
			found = place >= 0
		}
	}
	if !found || place >= len(c.Values) {
		return math.NaN(), odd
	}
	return float64(place), odd
}

// lastResort returns the place of a category that training never saw in any spelling, or -1.
func lastResort(c *data.Column, text string) (int, oddity) {
	if c.Seen == nil { // format 1 knew of no such thing
		return -1, unseen
	}
	if place, found := placeOfTruth(text, c.Values); found && c.Seen.Rare == nil {
		return place, digit
	}
	if c.Seen.Moves {
		return -1, usual
	}
	return -1, unseen
}
