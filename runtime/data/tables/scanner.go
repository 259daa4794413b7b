// Package tables turns the rows of CSV files, and of the formats that package sheets reads, into samples.
package tables

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kiln/runtime/data"
	"kiln/runtime/data/sheets"
)

// headSize is how much of a file decides its layout, and so bounds its header.
const headSize = 1 << 20

// scanner reads a table's rows, leaving out what surrounds them.
type scanner struct {
	file   string
	names  []string // of the columns; made up if there is no header
	header []string // as written, or nil
	used   int      // the columns before any empty ones at the end
	layout *layout
	sheet  *sheets.Sheet // nil for a table in text
	expectation
	notation notation // see readNumbersIn

	headingEnd int // the line of the last record above the data
	dashes     int // the line below the header, if it could be a rule or missing values
	next       records
	areSamples bool // see eachSample
	rows       int
	line       int
	exact      []string // the current record's

	close func() // nil if a File owns what it reads
}

// expectation is what is known of a file before it is read.
type expectation struct {
	wanted         []string    // names that a header would hold
	hasHeader      *bool       // nil if unknown
	decimal        string      // forced
	after          *data.Table // what training read, if it is over
	keepsEmptyRows bool        // every row needs an answer
	holdsTexts     bool        // for a tokenizer, so that a cell may look like anything
	mostBytes      int64       // that the file may unpack to; 0 for the usual limit
}

// newScanner reads a table once. The caller closes the scanner.
func newScanner(r io.Reader, name string, want expectation) (*scanner, error) {
	f := &File{Path: name}
	s, err := f.newScanner(r, want)
	if err != nil {
		f.Close()
		return nil, err
	}
	s.close = f.Close
	return s, nil
}

func textOf(r io.Reader) io.Reader { return lineEnds{bufio.NewReaderSize(WithoutMark(r), 16)} }

// WithoutMark drops a byte order mark, and turns UTF-16 into UTF-8 if it has one.
func WithoutMark(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func (f *File) newScanner(r io.Reader, want expectation) (*scanner, error) {
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(sheets.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	if format := sheets.FormatOf(start); format != "" {
		return f.newSheetScanner(buffered, format, want)
	}
	return newTextScanner(buffered, f.Path, want)
}

func newTextScanner(r io.Reader, file string, want expectation) (*scanner, error) {
	decode, detect := textOf, detectLayout
	if want.holdsTexts {
		decode, detect = WithoutMark, detectTextLayout
	}
	text := decode(r)
	head, err := io.ReadAll(io.LimitReader(text, headSize))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	whole := head
	if len(head) == headSize {
		whole = head[:bytes.LastIndexAny(head, "\r\n")+1]
	}
	if bytes.Count(head[:min(len(head), 256)], []byte{0}) > 4 {
		return nil, fmt.Errorf("%s: not a picture, an array or a table; save a spreadsheet as .xlsx or \"CSV UTF-8\"", file)
	}
	s := &scanner{file: file, layout: detect(whole, want.wanted), expectation: want}
	s.begin(io.MultiReader(bytes.NewReader(head), text))
	if s.layout.width == 0 {
		switch r, err := s.record(); {
		case r.fault != nil:
			return nil, fmt.Errorf("%s:%d: %w", file, r.line, r.fault)
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		}
		return nil, fmt.Errorf("%s: there are no rows in its first %d bytes", file, len(head))
	}
	return s, s.readHeading()
}

// begin starts at the top of the sheet, or else of the file's text.
func (s *scanner) begin(text io.Reader) {
	switch s.rows = 0; {
	case s.sheet != nil:
		s.next = s.sheetRecords()
	case s.holdsTexts:
		s.next = s.layout.exactRecords(text)
	default:
		s.next = s.layout.records(text)
	}
}

// readHeading finds the columns, and where the data starts.
func (s *scanner) readHeading() error {
	l := s.layout
	first, isHeader := l.start(s.wanted, s.hasHeader)
	if !isHeader && s.hasHeader == nil {
		var err error
		if isHeader, err = s.namesColumnsByNumbers(first); err != nil {
			return err
		}
	}
	width := l.width
	if isHeader {
		s.header, s.line, width = l.rows[first], l.lines[first], len(l.rows[first])
	}
	if s.holdsTexts && !isHeader {
		first = 0
	}
	// With no header below it, a row of one cell and its separators is no title.
	for s.keepsEmptyRows && !isHeader && first > 0 && len(l.rows[first-1]) == width && !isRemark(l.rows[first-1]) {
		first--
	}
	for _, row := range l.rows[first:] {
		for column := min(len(row), width); column > s.used; column-- {
			if row[column-1] != "" {
				s.used = column
			}
		}
	}
	if isHeader {
		switch first++; {
		case first >= len(l.rows)-1, s.holdsTexts && l.separator != '|': // Markdown has a rule there
		case isRule(l.rows[first]) && s.keepsEmptyRows && slices.ContainsFunc(l.rows[first], isDash):
			s.dashes = l.lines[first]
		case isRule(l.rows[first]):
			first++
		case s.after == nil && l.isUnits(first): // after training, its cells are errors anyway
			return fmt.Errorf("%s:%d: this looks like a row of units, or a second header; remove it", s.file, l.lines[first])
		}
	}
	if first > 0 {
		s.headingEnd = l.lines[first-1]
	}
	return s.name(width)
}

func isDash(cell string) bool { return cell != "" && isMissingNumber(cell) }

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
			name = repeatedName(name, i)
		}
		taken[name], s.names = true, append(s.names, name)
	}
	return nil
}

func positionalName(i int) string { return "column" + strconv.Itoa(i+1) }

func repeatedName(name string, i int) string { return name + " (" + positionalName(i) + ")" }

// readNumbersIn settles the decimal mark by the columns that hold numbers. Text has no say in it.
func (s *scanner) readNumbersIn(columns []int) {
	if s.sheet != nil {
		s.notation = s.sheetNotation(columns)
	} else {
		s.notation = s.layout.notationOf(columns, s.expectation)
	}
}

// record returns the next record below the heading.
func (s *scanner) record() (record, error) {
	for {
		r, err := s.next()
		for column, cell := range r.cells {
			if err == nil && s.sheet == nil && !s.holdsTexts && s.layout.holdsRows(cell, column, s.used) {
				err = errors.New("a quote opens a cell that runs over the rows below; remove it, or quote the cell and double the quote")
			}
		}
		switch {
		case err != nil && r.line > 0:
			return r, fmt.Errorf("%s:%d: %w", s.file, r.line, err)
		case err != nil:
			return r, fmt.Errorf("%s: %w", s.file, err)
		case r.line > s.headingEnd:
			return r, nil
		}
	}
}

func (s *scanner) place() string { return s.file + ":" + strconv.Itoa(s.line) }

// number reads one cell of the current row.
func (s *scanner) number(row []string, column int) (float64, error) {
	value, err := s.notation.number(row[column])
	switch {
	case err == nil:
		return value, nil
	case isTotal(row[column]):
		err = errors.New("is not a number; remove the row of totals")
	case errors.Is(err, errAmbiguous) && s.after == nil:
		err = fmt.Errorf("%w; say which with `decimal: \".\"` or `decimal: \",\"` under `data` (init: --decimal)", err)
	case errors.Is(err, errAmbiguous):
		err = fmt.Errorf("%w; add a 0 to a fraction, or take the mark out of a whole number", err)
	}
	return 0, s.cellError(row, column, err)
}

// text reads one cell of the current row.
func (s *scanner) text(row []string, column int) (string, error) {
	if !utf8.ValidString(row[column]) {
		return "", s.cellError(row, column, errNotUTF8)
	}
	return row[column], nil
}

func (s *scanner) cellError(row []string, column int, err error) error {
	return fmt.Errorf("%s: column %.60q: %.60q %w", s.place(), s.names[column], row[column], err)
}
