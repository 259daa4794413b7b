package tables

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"kiln/runtime/data"
)

var (
	errAverages  = errors.New("this looks like a row of averages; remove it")
	averageWords = []string{"average", "averages", "avg", "mean", "means", "mittelwert", "durchschnitt", "moyenne", "promedio", "media", "média", "gemiddelde"}
)

func isAverage(cell string) bool {
	for word := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(" :.()", r) }) {
		if slices.ContainsFunc(averageWords, func(known string) bool { return strings.EqualFold(word, known) }) {
			return true
		}
	}
	return false
}

// eachSample is each for rows that are learned or scored. It refuses a table that ends in the averages of its columns.
func (s *scanner) eachSample(visit func(row []string) error) error {
	a := averages{notation: s.notation, columns: make([]averagedColumn, len(s.names))}
	err := s.each(func(row []string) error {
		a.add(row, s.line)
		return visit(row)
	})
	if line := a.find(); line > 0 {
		return fmt.Errorf("%s:%d: %w", s.file, line, errAverages) // which explains any fault in its cells
	}
	return err
}

// averages holds the last rows apart from what is known of those above.
type averages struct {
	notation notation
	columns  []averagedColumn
	rows     int
	footer   [4]footerRow // a ring, with room for the deviations or extremes that may follow
}

type footerRow struct {
	cells []string
	line  int
}

type averagedColumn struct {
	data.Moments
	isText bool
	labels bool // it has had a word for an average, as a column of grades would
}

func (a *averages) add(row []string, line int) {
	oldest := &a.footer[a.rows%len(a.footer)]
	a.enter(oldest.cells)
	oldest.cells, oldest.line, a.rows = append(oldest.cells[:0], row...), line, a.rows+1
}

func (a *averages) enter(row []string) {
	for i := range min(len(row), len(a.columns)) {
		c := &a.columns[i]
		if !c.isText {
			value, err := a.notation.number(row[i])
			if c.isText = err != nil; !c.isText && !math.IsNaN(value) {
				c.Add(value)
			}
		}
		if i == 0 && c.isText && !c.labels {
			c.labels = isAverage(row[i])
		}
	}
}

// find returns the line of a row of averages, or 0.
func (a *averages) find() int {
	for i := max(a.rows-len(a.footer), 0); i < a.rows; i++ {
		row := a.footer[i%len(a.footer)]
		if a.areIn(row.cells) {
			return row.line
		}
		a.enter(row.cells)
	}
	return 0
}

// areIn goes by the chance that a sample would lie so near the means. A label alone proves nothing.
func (a *averages) areIn(row []string) bool {
	const leastTerms, byChance, byChanceIfLabelled = 4, 1e-6, 0.5
	chance, others := 1.0, 0
	for i := range min(len(row), len(a.columns)) {
		value, err := a.notation.number(row[i])
		switch c := a.columns[i]; {
		case err != nil && i == 0, math.IsNaN(value): // a label in any language, or no value
		case err != nil || c.isText:
			others++
		case c.Count < leastTerms || c.IsConstant():
		case math.Abs(value-c.Mean) > 0.501*lastDigit(value):
			others++
		default:
			chance *= min(1, lastDigit(value)/c.Spread())
		}
	}
	if isAverage(row[0]) && !a.columns[0].labels { // some of its columns may then be sums
		return chance < byChanceIfLabelled
	}
	return others == 0 && chance < byChance
}

// lastDigit returns what a unit in a number's last decimal place is worth, within what sums of floats can tell.
func lastDigit(value float64) float64 {
	_, decimals, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	return max(math.Pow10(-len(decimals)), 1e-9*math.Abs(value))
}
