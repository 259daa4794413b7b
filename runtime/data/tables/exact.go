package tables

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"strings"
)

// A tokenizer sees every space and carriage return, of which encoding/csv drops some. So a table of texts is cut here.

// noSeparator is that of a table of one column, whose texts may hold any other.
const noSeparator = '\uffff'

// detectTextLayout goes by the first line if that holds the wanted names, since texts may look like anything.
func detectTextLayout(head []byte, names []string) *layout {
	head, _ = io.ReadAll(lineEnds{bufio.NewReader(bytes.NewReader(head))}) // it is in memory
	line, _, _ := bytes.Cut(bytes.TrimLeft(head, "\r\n"), []byte("\n"))
	l := detectLayout(head, names)
	for _, separator := range separatorsIn(line) {
		header := sample(dialect{separator: separator}, line, 1)
		if _, found := header.rowNaming(names); found {
			l = sampleWith(separator, head)
			l.width = header.width
			break
		}
	}
	l.padded = l.separator == ' ' || len(l.rows) > 0 && padsCells(line, l.separator)
	return l
}

func separatorsIn(line []byte) (separators []rune) {
	for _, separator := range "\t;|," {
		if bytes.ContainsRune(line, separator) {
			separators = append(separators, separator)
		}
	}
	if separators == nil {
		return []rune{noSeparator}
	}
	return separators
}

// padsCells reports whether a space follows every separator within a line, as in "id, text".
func padsCells(line []byte, separator rune) bool {
	inner := strings.Trim(string(line), string(separator)+"\r")
	count := strings.Count(inner, string(separator))
	return count > 0 && count == strings.Count(inner, string(separator)+" ")
}

// cutter cuts lines into cells and changes nothing in them.
type cutter struct {
	dialect
	lines  *bufio.Scanner
	check  func(line string) error
	number int    // of the last line read
	rest   string // of that line, with its end
	blanks int    // lines before it that are still to be given as rows
}

func (d dialect) exactRecords(r io.Reader) records {
	c := &cutter{dialect: d, lines: bufio.NewScanner(r), check: d.checkQuotes()}
	c.lines.Buffer(nil, math.MaxInt)
	c.lines.Split(linesWithEnds)
	return c.next
}

func linesWithEnds(text []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(text, "\r\n") + 1
	switch {
	case end == 0 && atEOF && len(text) > 0:
		end = len(text)
	case end == 0, text[end-1] == '\r' && end == len(text) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(text[end-1:], []byte("\r\n")):
		end++
	}
	return end, text[:end], nil
}

func (c *cutter) readLine() error {
	if !c.lines.Scan() {
		return cmp.Or(c.lines.Err(), io.EOF)
	}
	c.number, c.rest = c.number+1, c.lines.Text()
	return c.check(c.rest)
}

func isLineEnd(text string) bool { return text == "" || text[0] == '\r' || text[0] == '\n' }

// next takes a blank line between the rows of one column for an empty cell, as a spreadsheet writes it.
func (c *cutter) next() (record, error) {
	for isLineEnd(c.rest) {
		if err := c.readLine(); err != nil {
			return record{}, err
		}
		if c.separator == noSeparator && isLineEnd(c.rest) {
			c.blanks++
		} else if c.separator != noSeparator && strings.Trim(c.rest, " \r\n") == "" {
			c.rest = ""
		}
	}
	r := record{line: c.number - c.blanks}
	if c.blanks > 0 {
		c.blanks--
		r.cells = []string{""}
		return r, nil
	}
	for more := true; more; c.rest, more = strings.CutPrefix(c.rest, string(c.separator)) {
		cell, err := c.cell()
		if errors.Is(err, csv.ErrQuote) && c.number == r.line {
			c.rest = ""
			return record{line: r.line, fault: err}, nil
		} else if err != nil {
			return r, err
		}
		r.cells, r.exact = append(r.cells, trim(cell)), append(r.exact, cell)
	}
	return r, nil
}

func (c *cutter) cell() (string, error) {
	if c.padded {
		c.rest = strings.TrimLeft(c.rest, " ")
	}
	cell, _, _ := strings.Cut(strings.TrimRight(c.rest, "\r\n"), string(c.separator))
	if start, line := c.rest, c.number; strings.HasPrefix(cell, `"`) {
		if c.byLine {
			c.rest = c.rest[len(cell):]
			return unquoteExactly(cell), nil
		}
		// With nothing to separate, a text may well start with a quotation.
		if quoted, err := c.quoted(); err == nil || c.separator != noSeparator || c.number > line {
			return quoted, err
		}
		c.rest = start
	}
	if c.rest = c.rest[len(cell):]; c.padded {
		cell = strings.TrimRight(cell, " ")
	}
	return cell, nil
}

// quoted reads up to the closing quote, on whichever line that is.
func (c *cutter) quoted() (string, error) {
	var cell strings.Builder
	for c.rest = c.rest[1:]; ; {
		before, after, found := strings.Cut(c.rest, `"`)
		cell.WriteString(before)
		switch c.rest = after; {
		case !found:
			if err := c.readLine(); errors.Is(err, io.EOF) {
				return "", csv.ErrQuote
			} else if err != nil {
				return "", err
			}
		case strings.HasPrefix(after, `"`):
			cell.WriteByte('"')
			c.rest = after[1:]
		case isLineEnd(after), strings.HasPrefix(after, string(c.separator)):
			return cell.String(), nil
		default:
			return "", csv.ErrQuote
		}
	}
}
