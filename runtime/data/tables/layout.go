package tables

import (
	"bytes"
	"encoding/csv"
	"errors"
	"slices"
	"strings"
)

// layout is how a file is arranged, as its first lines show.
type layout struct {
	dialect
	rows  [][]string // the first rows that are not empty
	lines []int      // on which they start
	width int        // of most of them
	fit   int        // how many have that width

	misfits int // rows that have another width, or could not be read
}

// sampledRows is how many rows decide a file's layout.
const sampledRows = 200

// detectLayout picks the separator that gives the most rows the same width. A
// comma comes last among equals, since the others' cells often hold commas.
// The names are those that a header is expected to hold.
func detectLayout(head []byte, names []string) *layout {
	var best *layout
	for _, separator := range "\t;|, " {
		if !bytes.ContainsRune(head, separator) || separator == ' ' && best != nil {
			continue
		}
		l := sampleWith(separator, head)
		if l.width > 1 && (best == nil || l.fit > best.fit) && (separator != ' ' || isNumber(l.rows[len(l.rows)-1][0])) {
			best = l
		}
	}
	if best == nil {
		return sample(dialect{separator: ','}, head, sampledRows)
	}
	// Under a header that is the one wanted name, "1,5" is one cell.
	if first := best.rows[0]; len(names) == 1 && len(first) == 1 && nameKey(first[0]) == nameKey(names[0]) && best.separator == ',' {
		if _, found := best.rowNaming(names); !found {
			return sampleWith('\t', head)
		}
	}
	return best
}

// sample reads the first rows. Reading them in earnest reports any fault.
func sample(d dialect, head []byte, rows int) *layout {
	l, counts, all := &layout{dialect: d}, map[int]int{}, 0
	for next := d.records(bytes.NewReader(head)); len(l.rows) < rows && all < 2*rows; {
		r, err := next()
		if errors.Is(r.fault, csv.ErrBareQuote) {
			d.lazyQuotes = true
			return sample(d, head, rows)
		}
		if r.fault != nil || errors.Is(err, csv.ErrQuote) {
			all++
		}
		if err != nil {
			break
		}
		if filled(r.cells) == 0 {
			continue
		}
		l.rows, l.lines = append(l.rows, slices.Clone(r.cells)), append(l.lines, r.line)
		if isRemark(r.cells) {
			continue
		}
		all++
		width := len(r.cells)
		if counts[width]++; counts[width] > l.fit || counts[width] == l.fit && width > l.width {
			l.width, l.fit = width, counts[width]
		}
	}
	l.misfits = all - l.fit
	return l
}

// isRemark reports whether a row is a comment, a code fence or Excel's "sep=" line.
func isRemark(row []string) bool {
	first := row[0]
	return (strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "```") || strings.HasPrefix(first, "sep=")) && filled(row) == 1
}

func filled(row []string) int {
	count := 0
	for _, cell := range row {
		if cell != "" {
			count++
		}
	}
	return count
}
