package tables

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/data/sheets"
)

// newSheetScanner reads a file whose cells have types. Its rows become those that a CSV file of it would have.
func (f *File) newSheetScanner(r io.Reader, format sheets.Format, want expectation) (*scanner, error) {
	_, name := sheets.SplitPath(f.Path)
	if err := f.decode(r, format, sheets.Request{Sheet: name, Names: want.wanted, Bytes: want.mostBytes}); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return chooseSheet(f.book, name, f.Path, want)
}

// chooseSheet takes the sheet that is named, or else the only one that looks like the table.
func chooseSheet(book *sheets.Book, name, file string, want expectation) (*scanner, error) {
	var best []candidate
	for _, sheet := range book.Sheets {
		if name != "" && !strings.EqualFold(sheet.Name, name) {
			continue
		}
		c := candidate{scanner: &scanner{file: file, sheet: sheet, expectation: want}}
		if name == "" && len(book.Sheets) > 1 {
			c.file += "#" + sheet.Name
		}
		c.err = c.readSheetHeading()
		if len(best) == 0 || c.matches() > best[0].matches() {
			best = []candidate{c}
		} else if c.matches() == best[0].matches() {
			best = append(best, c)
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%s: there are no rows", file)
	}
	slices.SortStableFunc(best, func(a, b candidate) int { return b.cells() - a.cells() })
	if slices.ContainsFunc(best[1:], best[0].isRivalledBy) {
		var names []string
		for _, c := range best {
			names = append(names, c.sheet.Name)
		}
		return nil, fmt.Errorf("%s: the table could be any of %s; name one after the file, as in %q", file, data.List(names), best[0].file)
	}
	return best[0].scanner, best[0].err
}

// candidate is a sheet that may be the table.
type candidate struct {
	*scanner
	err error
}

func (c candidate) cells() int { return c.sheet.Rows * c.sheet.Width }

// matches counts the expected names in the header.
func (c candidate) matches() (count int) {
	names := map[string]bool{}
	for _, name := range c.header {
		names[nameKey(name)] = true
	}
	for _, name := range c.wanted {
		if names[nameKey(name)] {
			count++
		}
	}
	return count
}

// isRivalledBy reports whether a smaller sheet is more than notes or a summary.
func (c candidate) isRivalledBy(other candidate) bool {
	const margin = 4
	isTable := other.sheet.Width > 1 || c.sheet.Width == 1
	// Rows to predict are often few, and differ from training's by the target alone.
	return isTable && margin*other.cells() > c.cells() || other.matches() > 1 || other.header != nil && slices.Equal(other.header, c.header)
}

func (s *scanner) readSheetHeading() error {
	s.layout = &layout{dialect: dialect{separator: ','}, width: s.sheet.Width}
	var fault error
	for next := s.sheetRecords(); len(s.layout.rows) < sampledRows; {
		r, err := next()
		if err != nil {
			break
		}
		if r.fault != nil && fault == nil {
			fault = fmt.Errorf("%s:%d: %w", s.file, r.line, r.fault)
		}
		if filled(r.cells) > 0 {
			s.layout.rows, s.layout.lines = append(s.layout.rows, slices.Clone(r.cells)), append(s.layout.lines, r.line)
		}
	}
	s.begin(nil)
	switch {
	case s.sheet.Columns != nil:
		s.header, s.used = s.sheet.Columns, s.sheet.Width
		return s.name(s.used)
	case s.layout.rows != nil:
		return s.readHeading()
	case fault != nil:
		return fault
	}
	return fmt.Errorf("%s: there are no values in it", s.file)
}

// sheetRecords writes numbers with the decimal mark that the scanner reads.
func (s *scanner) sheetRecords() records {
	cursor, cells := s.sheet.Top(), make([]string, s.sheet.Width)
	exact := slices.Clone(cells)
	return func() (record, error) {
		row, found := cursor.Next()
		switch {
		case !found:
			return record{}, io.EOF
		case row.Fault != nil:
			return record{line: row.Line, fault: row.Fault}, nil
		}
		clear(cells)
		clear(exact)
		for _, cell := range row.Cells {
			if cell.IsNumber && s.notation.decimal == "," {
				cell.Text = strings.Replace(cell.Text, ".", ",", 1)
			}
			cells[cell.Column], exact[cell.Column] = trim(cell.Text), cell.Text
		}
		return record{cells: cells, exact: exact, line: row.Line}, nil
	}
}

// sheetNotation returns how numbers that are stored as text are written. The true ones say nothing of that.
func (s *scanner) sheetNotation(columns []int) notation {
	if s.decimal != "" {
		return notation{decimal: s.decimal}
	}
	holdsNumbers := make([]bool, s.sheet.Width)
	for _, column := range columns {
		holdsNumbers[column] = true
	}
	var proved, open marks
	fractions := false
	for cell := range s.sheet.Cells() {
		switch {
		case !holdsNumbers[cell.Column]:
		case cell.IsNumber:
			fractions = fractions || strings.Contains(cell.Text, ".")
		default:
			countMark(trim(cell.Text), &proved, &open)
		}
	}
	switch {
	case proved.comma > proved.point:
		return notation{decimal: ","}
	case proved.point > 0, fractions && open.comma == 0:
		return notation{decimal: "."}
	}
	return notation{}
}
