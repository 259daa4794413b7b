package tables

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"kiln/runtime/data"
)

// each calls visit with every row of data, until one is faulty. The row is reused.
func (s *scanner) each(visit func(row []string) error) error {
	return s.eachOrFault(func(row []string, fault error) error {
		if fault != nil {
			return fmt.Errorf("%s: %w", s.place(), fault)
		}
		return visit(row)
	})
}

// eachSample is each for rows that are learned or scored, among which averages have no place.
func (s *scanner) eachSample(visit func(row []string) error) error {
	s.areSamples = true
	return s.each(visit)
}

// eachOrFault calls visit with every row of data, which has a cell for each
// column, or with what is wrong with it.
func (s *scanner) eachOrFault(visit func(row []string, fault error) error) error {
	w := walk{scanner: s, visit: visit}
	if !s.holdsTexts && len(s.names) > 0 && (s.areSamples || s.sheet == nil || s.sheet.Arranged) {
		w.summary = newSummary(s.notation, len(s.names))
	}
	for {
		r, err := s.record()
		if errors.Is(err, io.EOF) {
			return w.end()
		}
		if err == nil {
			err = w.take(r)
		}
		if err != nil {
			return err
		}
	}
}

// walk holds back the rows that are data only if more data follows.
type walk struct {
	*scanner
	visit   func(row []string, fault error) error
	summary *summary // nil if the table can have no footer
	held    []suspect
	empty   []int32 // the lines of rows of bare separators
	above   ledger
}

func (w *walk) take(r record) error {
	switch {
	case w.sheet != nil && !w.sheet.Arranged: // a program wrote it, so it holds nothing but data
		return w.sift(r)
	case r.fault != nil:
	case r.line == w.dashes:
		r.fault = errors.New("these dashes could be part of the header, or missing values; remove the row, or empty its cells")
	case w.holdsTexts && w.keepsEmptyRows && (w.sheet == nil || filled(r.exact) > 0):
	case filled(r.cells) == 0:
		if w.keepsEmptyRows {
			w.empty = append(w.empty, int32(r.line))
		}
		return nil
	case isRemark(r.cells), slices.Equal(r.cells, w.header): // files that were joined repeat their header
		return nil
	}
	if err := w.release(); err != nil {
		return err
	}
	if r.fault == nil && !w.holdsTexts && w.above.isSummedUpBy(r.cells, w.sheet != nil) {
		r.fault = errTotals
	}
	return w.sift(r)
}

func (w *walk) release() error {
	for _, line := range w.empty {
		if err := w.sift(record{cells: make([]string, len(w.names)), line: int(line)}); err != nil {
			return err
		}
	}
	w.empty = w.empty[:0]
	return nil
}

func (w *walk) end() error {
	err := w.passFooter()
	if err == nil && w.rows == 0 {
		return fmt.Errorf("%s: there is a header (%s) but no rows", w.file, data.List(w.names))
	}
	return err
}

func (w *walk) pass(r record) error {
	w.line, w.exact = r.line, r.exact
	w.rows++
	row := r.cells
	switch {
	case r.fault != nil:
		return w.visit(nil, r.fault)
	case len(row) < w.used || filled(row[min(len(row), len(w.names)):]) > 0:
		return w.visit(nil, fmt.Errorf("the row has %d cells, but the table has %d columns", len(row), w.used))
	}
	for len(row) < len(w.names) {
		row = append(row, "")
	}
	return w.visit(row, nil)
}
