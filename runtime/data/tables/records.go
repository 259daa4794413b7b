package tables

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

// record is a line of a file, or several that quotes hold together, cut into cells.
type record struct {
	cells []string // trimmed; valid until the next record is read
	exact []string // the same, untrimmed; only in a table of texts
	line  int
	fault error // why it could not be cut
}

// records returns the next record, and passes over blank lines. After an error
// it cannot be told where the next one starts.
type records func() (record, error)

// dialect is how a file's lines are cut into cells.
type dialect struct {
	separator  rune
	byLine     bool // every line is a row and every separator counts, as in TSV
	lazyQuotes bool // quotes occur inside cells that are not quoted
	padded     bool // in a table of texts: the spaces round a cell are no part of it

	doubtsQuotes bool // by line: nothing has shown that quotes are only text
}

func (d dialect) records(r io.Reader) records {
	if d.byLine {
		return lineRecords(bufio.NewReader(r), string(d.separator), d.checkQuotes())
	}
	reader := csv.NewReader(r)
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord, reader.ReuseRecord = d.separator, d.lazyQuotes, -1, true
	reader.TrimLeadingSpace = d.separator != '\t' // or an empty cell would vanish
	return func() (record, error) {
		for {
			cells, err := reader.Read()
			if parse, ok := errors.AsType[*csv.ParseError](err); ok {
				if parse.StartLine == parse.Line {
					return record{line: parse.Line, fault: parse.Err}, nil
				}
				return record{line: parse.StartLine}, parse.Err
			}
			if err != nil {
				return record{}, err
			}
			for i, cell := range cells {
				cells[i] = trim(cell)
			}
			// One empty cell at the start of its line was written as "", and is a row.
			if line, column := reader.FieldPos(0); len(cells) > 1 || cells[0] != "" || column == 1 {
				return record{cells: cells, line: line}, nil
			}
		}
	}
}

func lineRecords(r *bufio.Reader, separator string, check func(line string) error) records {
	var current record
	return func() (record, error) {
		for {
			text, err := r.ReadString('\n')
			if err != nil && (text == "" || !errors.Is(err, io.EOF)) {
				return record{}, err
			}
			if err := check(text); err != nil {
				return record{}, err
			}
			current.line++
			current.cells = current.cells[:0]
			for cell := range strings.SplitSeq(text, separator) {
				current.cells = append(current.cells, unquote(trim(cell)))
			}
			if len(current.cells) > 1 || trim(text) != "" {
				return current, nil
			}
		}
	}
}

// unquote takes off the quotes that some programs put round a whole cell. Any others are part of it.
func unquote(cell string) string { return trim(unquoteExactly(cell)) }

func unquoteExactly(cell string) string {
	if len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' {
		return cell
	}
	inner := cell[1 : len(cell)-1]
	if strings.Count(inner, `"`) != 2*strings.Count(inner, `""`) {
		return cell
	}
	return strings.ReplaceAll(inner, `""`, `"`)
}

// holdsRows reports whether a cell in some column has swallowed rows of the given width, after a stray quote.
func (l *layout) holdsRows(cell string, column, width int) bool {
	if width < 2 || strings.IndexByte(cell, '\n') < 0 {
		return false
	}
	separator := string(l.separator)
	// In prose, a space or the line's end follows a comma.
	count := func(text string) int { return strings.Count(text, separator) }
	if count(cell) == strings.Count(cell+" ", separator+" ")+strings.Count(cell, separator+"\n") {
		return false
	}
	lines, numeric := strings.Split(cell, "\n"), l.numericColumns()
	fits := func(line string, from int) bool { // it has no word where the table has numbers
		for i, piece := range strings.Split(line, separator) {
			if piece = trim(piece); from+i < len(numeric) && numeric[from+i] && !isNumber(piece) && !isMissingNumber(piece) {
				return false
			}
		}
		return true
	}
	if len(lines) == 2 {
		return count(cell) == width-1 && count(lines[1]) == column && fits(lines[0], column) && fits(lines[1], 0)
	}
	rows := 0
	for _, line := range lines[1 : len(lines)-1] {
		if count(line) == width-1 && fits(line, 0) {
			rows++
		}
	}
	return 2*rows > len(lines)-2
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
