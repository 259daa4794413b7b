package tables

import (
	"bytes"
	"fmt"
	"math"
	"strings"
)

// Some programs write TSV with no quoting, so that a quote is only text. Others quote cells as in CSV.

// sampleWith lets quotes hold tabs and line ends only in a file that is more of a table that way.
func sampleWith(separator rune, head []byte) *layout {
	plain, quoted := dialect{separator: separator, byLine: separator == '\t'}, dialect{separator: separator}
	l := sample(plain, head, sampledRows)
	if !l.byLine {
		return l
	}
	if l.misfits > 0 {
		if other := sample(quoted, head, sampledRows); other.misfits == 0 && !other.lazyQuotes {
			return other
		}
	}
	var q quotes
	for line := range bytes.Lines(head) {
		q.follow(string(line))
	}
	const all = math.MaxInt / 2
	if q.holdSeparators && !q.areText && sample(quoted, head, all).misfits < sample(plain, head, all).misfits {
		return sample(quoted, head, sampledRows)
	}
	l.doubtsQuotes = !q.areText
	return l
}

// quotes follows those in the lines of a TSV file, as CSV would take them.
type quotes struct {
	areText        bool // one was where CSV has none
	holdSeparators bool
	line           int
	openSince      int // a line, or 0
}

// follow returns the earlier line on which a cell opened that closes on this one, or 0.
func (q *quotes) follow(line string) (from int) {
	if q.line++; q.areText || !strings.Contains(line, `"`) {
		return 0
	}
	for piece := range strings.SplitSeq(strings.TrimRight(line, "\r\n"), "\t") {
		if q.openSince > 0 {
			q.holdSeparators = true
		} else if rest, opens := strings.CutPrefix(piece, `"`); opens {
			q.openSince, piece = q.line, rest
		}
		if q.openSince > 0 {
			var closes bool
			if piece, closes = strings.CutSuffix(strings.ReplaceAll(piece, `""`, ""), `"`); closes {
				if q.openSince < q.line {
					from = q.openSince
				}
				q.openSince = 0
			}
		}
		if q.areText = strings.Contains(piece, `"`); q.areText {
			return 0
		}
	}
	return from
}

// checkQuotes returns a function for each line in turn, which refuses lines that could be one row or several.
func (d dialect) checkQuotes() func(line string) error {
	const mostLines = 20 // no cell has more that each fit the table, and those that do not fit are errors anyway
	q := quotes{areText: !d.doubtsQuotes}
	return func(line string) error {
		if from := q.follow(line); from > 0 && q.line-from <= mostLines {
			return fmt.Errorf("a quote opens a cell on line %d and closes it on line %d, so these lines could be one row or several; save the table as CSV", from, q.line)
		}
		return nil
	}
}
