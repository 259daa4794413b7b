// Package tables turns the rows of CSV and TSV files into samples.
package tables

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kiln/runtime/data"
)

// headSize is how much of a file decides its layout, and so bounds its header.
const headSize = 1 << 20

// scanner reads a table's rows, leaving out what surrounds them.
type scanner struct {
	file   string
	names  []string // of the columns; made up if there is no header
	header []string // as written, or nil
	used   int      // the columns before any empty ones at the end
	notation

	reader *csv.Reader
	rows   int
	line   int
	totals int // the rows that start like a row of totals
}

// expectation is what is known of a file before it is read.
type expectation struct {
	names   []string
	header  *bool
	decimal string // forced
	usual   string // the decimal mark, if the file does not show one
}

func newScanner(r io.Reader, file string, want expectation) (*scanner, error) {
	text := lineEnds{bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 16)}
	head, err := io.ReadAll(io.LimitReader(text, headSize))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	whole := head
	if len(head) == headSize {
		whole = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	if bytes.Count(head[:min(len(head), 256)], []byte{0}) > 4 {
		return nil, fmt.Errorf("%s: not a picture, an array or a table in text; save a spreadsheet as \"CSV UTF-8\"", file)
	}
	l := detectLayout(whole)
	s := &scanner{file: file, reader: l.reader(io.MultiReader(bytes.NewReader(head), text))}
	if l.width == 0 {
		if _, err := s.record(); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return nil, fmt.Errorf("%s: there are no rows in its first %d bytes", file, len(head))
	}
	s.notation = notation{cmp.Or(want.decimal, l.decimal(), want.usual), l.separator == ';'}
	first, isHeader := l.start(want.names, want.header)
	width := l.width
	if isHeader {
		s.header, width = l.rows[first], len(l.rows[first])
	}
	for _, row := range l.rows[first:] {
		for column := min(len(row), width); column > s.used; column-- {
			if row[column-1] != "" {
				s.used = column
			}
		}
	}
	if err := s.skipHeading(l, first); err != nil {
		return nil, err
	}
	s.reader.ReuseRecord = true
	return s, s.name(width)
}

// skipHeading reads what comes before the data, given the table's first row.
func (s *scanner) skipHeading(l *layout, first int) error {
	units := false
	if s.header != nil {
		first++
		if first < len(l.rows)-1 {
			if units = l.isUnits(first); units || isRule(l.rows[first]) {
				first++
			}
		}
	}
	for range first {
		if _, err := s.record(); err != nil {
			return err
		}
	}
	if units {
		return fmt.Errorf("%s: this looks like a row of units, or a second header; remove it", s.place())
	}
	return nil
}

// name gives every column a name of its own.
func (s *scanner) name(width int) error {
	taken := map[string]bool{}
	for i := range width {
		name := positionalName(i)
		if s.header != nil {
			name = cmp.Or(oneLine(s.header[i]), name)
		}
		if !utf8.ValidString(name) {
			return fmt.Errorf("%s: the name %.60q %w", s.place(), name, errNotUTF8)
		}
		for taken[name] {
			name = fmt.Sprintf("%s (%s)", name, positionalName(i))
		}
		taken[name], s.names = true, append(s.names, name)
	}
	return nil
}

func positionalName(i int) string { return "column" + strconv.Itoa(i+1) }

// record returns the next row that is not blank.
func (s *scanner) record() ([]string, error) {
	for {
		row, err := s.reader.Read()
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("%s:%d: %w", s.file, parse.StartLine, parse.Err)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.file, err)
		}
		if s.line, _ = s.reader.FieldPos(0); tidy(row) {
			return row, nil
		}
	}
}

// each calls visit with every row of data. The row is reused.
func (s *scanner) each(visit func(row []string) error) error {
	for {
		row, err := s.next()
		if err == nil && isTotal(row[0]) {
			if s.totals++; s.totals == 1 && s.rows > 2 {
				row, err = s.passTotal(slices.Clone(row), visit)
			}
		}
		switch {
		case errors.Is(err, io.EOF) && s.rows == 0:
			return fmt.Errorf("%s: there is a header (%s) but no rows", s.file, data.List(s.names))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

// passTotal visits a row that starts like a row of totals only if it is not
// the last, and returns the row after it.
func (s *scanner) passTotal(row []string, visit func(row []string) error) ([]string, error) {
	line := s.line
	next, err := s.next()
	if errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s:%d: this looks like a row of totals; remove it", s.file, line)
	}
	if err == nil {
		line, s.line = s.line, line
		err = visit(row)
		s.line = line
	}
	return next, err
}

// next returns the next row of data, with a cell for every column.
func (s *scanner) next() ([]string, error) {
	row, err := s.record()
	for err == nil && (isRemark(row) || slices.Equal(row, s.header)) { // files that were joined repeat their header
		row, err = s.record()
	}
	if err != nil {
		return nil, err
	}
	if len(row) < s.used || filled(row[min(len(row), len(s.names)):]) > 0 {
		return nil, fmt.Errorf("%s: the row has %d cells, but the table has %d columns", s.place(), len(row), s.used)
	}
	for len(row) < len(s.names) {
		row = append(row, "")
	}
	s.rows++
	return row, nil
}

func isTotal(cell string) bool {
	return strings.EqualFold(cell, "total") || strings.EqualFold(cell, "totals") || strings.EqualFold(cell, "grand total")
}

func (s *scanner) place() string { return s.file + ":" + strconv.Itoa(s.line) }

// number reads one cell of the current row.
func (s *scanner) number(row []string, column int) (float64, error) {
	value, err := s.notation.number(row[column])
	if err == nil {
		return value, nil
	}
	if isTotal(row[column]) {
		err = errors.New("is not a number; remove the row of totals")
	}
	return 0, cellError(s.place(), s.names[column], row[column], err)
}

// text reads one cell of the current row.
func (s *scanner) text(row []string, column int) (string, error) {
	if !utf8.ValidString(row[column]) {
		return "", cellError(s.place(), s.names[column], row[column], errNotUTF8)
	}
	return row[column], nil
}

// find returns the columns that have the given names: exactly, or else but for
// case and punctuation, or else as a position from 1.
func (s *scanner) find(names []string) ([]int, error) {
	exact, loose := map[string]int{}, map[string][]int{}
	for i, name := range s.names {
		key := nameKey(name)
		exact[name], loose[key] = i, append(loose[key], i)
	}
	delete(loose, "")
	columns := make([]int, len(names))
	var missing []string
	taken := map[int]string{}
	for i, name := range names {
		column, found := exact[name]
		if !found {
			alike := loose[nameKey(name)]
			position, _ := strconv.Atoi(name)
			switch {
			case len(alike) == 1:
				column = alike[0]
			case position >= 1 && position <= s.used:
				column = position - 1
			default:
				missing = append(missing, name)
				continue
			}
		}
		if other, twice := taken[column]; twice {
			return nil, fmt.Errorf("%s: column %q is used twice, as %q and as %q", s.file, s.names[column], other, name)
		}
		columns[i], taken[column] = column, name
	}
	switch {
	case missing == nil:
		return columns, nil
	case s.header == nil:
		return nil, fmt.Errorf("%s: there is no column %s; the table has %d columns and no header", s.file, data.List(missing), s.used)
	}
	return nil, fmt.Errorf("%s: there is no column %s; the header has %s", s.file, data.List(missing), data.List(s.names[:s.used]))
}

// lineEnds turns a lone carriage return into a line feed, which encoding/csv does not.
type lineEnds struct{ *bufio.Reader }

func (r lineEnds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for rest := p[:n]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return n, err
		}
		next := rest[i+1:]
		if len(next) == 0 {
			next, _ = r.Peek(1) // the next Read repeats any error
		}
		if len(next) == 0 || next[0] != '\n' {
			rest[i] = '\n'
		}
		rest = rest[i+1:]
	}
}
