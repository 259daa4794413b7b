package tables

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	errTotals  = errors.New("this looks like a row of totals; remove it")
	totalWords = []string{"total", "totals", "grand total", "subtotal", "sum", "summe", "ergebnis", "gesamtergebnis", "totale", "totaal"}
)

func isTotal(cell string) bool {
	cell = strings.TrimSuffix(cell, ":")
	return slices.ContainsFunc(totalWords, func(word string) bool { return len(cell) == len(word) && strings.EqualFold(cell, word) })
}

// isTotalOf reports whether a cell is the label of a group's subtotal, as "North Total" is.
func isTotalOf(group, cell string) bool {
	if group == "" || len(cell) <= len(group)+len("sum") {
		return false
	}
	if rest, found := strings.CutPrefix(cell, group); found {
		return isTotal(strings.TrimSpace(rest))
	}
	rest, found := strings.CutSuffix(cell, group)
	return found && isTotal(strings.TrimSpace(rest))
}

// ledger is what the rows so far add up to.
type ledger struct {
	last       []string
	group, all sums // since the last row of totals, and since the top
}

// isSummedUpBy reports whether a row holds totals, and otherwise enters it. A label alone
// proves nothing: "Bilirubin Total" may follow "Bilirubin". Only a workbook's numbers are added up.
func (l *ledger) isSummedUpBy(row []string, addsUp bool) bool {
	labelled := false
	for i := range min(len(row), len(l.last)) {
		labelled = labelled || isTotalOf(l.last[i], row[i])
	}
	sparse := (labelled || addsUp) && filled(row) < filled(l.last)
	var numbers []float64
	if addsUp {
		numbers = numbersOf(row)
	}
	leastTerms := 10 // fewer may add up by chance
	if labelled {
		leastTerms = 2
	} else if sparse {
		leastTerms = 4
	}
	if labelled && sparse || l.group.match(numbers, leastTerms) || l.all.match(numbers, leastTerms) {
		l.group = nil
		return true
	}
	l.last, l.group, l.all = append(l.last[:0], row...), l.group.add(numbers), l.all.add(numbers)
	return false
}

// numbersOf gives 0 for a cell that is no plain number.
func numbersOf(row []string) []float64 {
	numbers := make([]float64, len(row))
	for i, cell := range row {
		if cell == "" || cell[0] > '9' { // an error is slow to make
			continue
		}
		if value, err := strconv.ParseFloat(cell, 64); err == nil && math.Abs(value) <= math.MaxFloat32 {
			numbers[i] = value
		}
	}
	return numbers
}

// sums has an entry for each column.
type sums []struct {
	total, largest float64
	terms          int
}

func (s sums) add(numbers []float64) sums {
	s = append(s, make(sums, max(len(numbers)-len(s), 0))...)
	for i, number := range numbers {
		if c := &s[i]; number != 0 {
			c.total, c.largest, c.terms = c.total+number, max(c.largest, math.Abs(number)), c.terms+1
		}
	}
	return s
}

// match reports whether each number is its column's sum, and one is too large to be just another term.
func (s sums) match(numbers []float64, leastTerms int) (found bool) {
	const rounding = 1e-9
	for i, number := range numbers {
		if number == 0 {
			continue
		}
		if i >= len(s) || math.Abs(number-s[i].total) > rounding*math.Abs(number) {
			return false
		}
		found = found || s[i].terms >= leastTerms && math.Abs(number) > 1.5*s[i].largest
	}
	return found
}
