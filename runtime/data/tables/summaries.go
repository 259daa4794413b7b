package tables

import (
	"errors"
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

// hasWord reports whether one of some words occurs in a cell.
func hasWord(cell string, words []string) bool {
	for word := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(" :.()", r) }) {
		if slices.ContainsFunc(words, func(known string) bool { return strings.EqualFold(word, known) }) {
			return true
		}
	}
	return false
}

// A row sums up those above if a sample would be less likely than this to have such numbers. A label alone proves nothing.
const byChance, byChanceIfLabelled = 1e-6, 0.5

// summary is what is known of the rows so far, by which to tell a row of their totals or averages.
type summary struct {
	notation notation
	columns  []summedColumn
	labels   bool      // the first column has had a word for an average, as one of grades would
	row      []string  // the one to judge or enter
	numbers  []float64 // its cells: NaN if missing, and infinite if text
}

type summedColumn struct {
	data.Moments
	isText bool
}

func newSummary(n notation, width int) *summary {
	return &summary{notation: n, columns: make([]summedColumn, width)}
}

func (s *summary) read(row []string) {
	s.row, s.numbers = row, s.numbers[:0]
	for i, cell := range row[:min(len(row), len(s.columns))] {
		number := math.Inf(1)
		if c := &s.columns[i]; cell == "" {
			number = math.NaN()
		} else if !c.isText || c.Count > 0 { // text is slow to read as a number
			if value, err := s.notation.number(cell); err == nil {
				number = value
			}
		}
		s.numbers = append(s.numbers, number)
	}
}

func (s *summary) enter() {
	for i, number := range s.numbers {
		if c := &s.columns[i]; math.IsInf(number, 0) {
			c.isText = true
		} else if !math.IsNaN(number) {
			c.Add(number)
		}
	}
	s.labels = s.labels || s.columns[0].isText && hasWord(s.row[0], averageWords)
}

// holdsAverages judges the row that was read.
func (s *summary) holdsAverages() bool {
	const leastTerms = 4
	labelled := math.IsInf(s.numbers[0], 0) && !s.labels && hasWord(s.row[0], averageWords)
	chance := 1.0
	for i, value := range s.numbers {
		switch c, isText := &s.columns[i], math.IsInf(value, 0); {
		case isText && i == 0, math.IsNaN(value): // a label in any language, or no value
		case !isText && !c.isText && (c.Count < leastTerms || c.IsConstant()):
		case !isText && !c.isText && math.Abs(value-c.Mean) <= 0.501*lastDigit(value):
			chance *= min(1, lastDigit(value)/c.Spread())
		case !labelled: // or else some of its columns may be sums
			return false
		}
	}
	return chance < byChance || labelled && chance < byChanceIfLabelled
}

// holdsTotals judges the row that was read. Some of its numbers may be no sums, such as an index or a rate.
func (s *summary) holdsTotals() bool {
	const leastTerms, byChanceIfBare = 4, 1e-2
	chance, beyond, others, bare := 1.0, 1.0, 0, false
	for i, value := range s.numbers {
		c := &s.columns[i]
		bare = bare || c.isText && math.IsNaN(value)
		if math.IsNaN(value) || math.IsInf(value, 0) || value == 0 || c.Count < 2 {
			continue
		}
		gap, size := math.Abs(value-c.Mean*float64(c.Count)), math.Abs(value)
		// Each term may have been rounded after it was added.
		if gap > 0.01*size || gap > 0.501*lastDigit(value)*math.Sqrt(float64(c.Count)) || value == c.Low || value == c.High {
			others++
			continue
		}
		odds := min(1, max(2*gap, lastDigit(value))/size)
		if chance *= odds; c.Count >= leastTerms && size > 1.2*max(c.High, -c.Low) { // too large to be just another term
			beyond *= max(odds, roundness(size)/size)
		}
	}
	tries := float64(1 + others)
	if beyond*tries < byChance || (bare || others == 0) && beyond*tries < byChanceIfBare {
		return true
	}
	return chance*tries < byChanceIfLabelled && slices.ContainsFunc(s.row, mentionsTotal) || len(s.row) > 1 && isTotal(s.row[0]) && filled(s.row) == 1
}

// isOutsized reports whether the row that was read has a number far beyond the rest of its column.
func (s *summary) isOutsized() bool {
	for i, value := range s.numbers {
		if c := &s.columns[i]; c.Count >= 2 && !math.IsInf(value, 0) && math.Abs(value) > 1.5*max(c.High, -c.Low) {
			return true
		}
	}
	return false
}

func mentionsTotal(cell string) bool {
	return hasWord(cell, totalWords) || strings.EqualFold(cell, "all")
}

// lastDigit returns what a unit in a number's last decimal place is worth, within what sums of floats can tell.
func lastDigit(value float64) float64 {
	if value == math.Trunc(value) {
		return max(1, 1e-9*math.Abs(value))
	}
	_, decimals, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	return max(math.Pow10(-len(decimals)), 1e-9*math.Abs(value))
}

// roundness returns the largest power of ten that divides a whole number, or 0. Round numbers often add up by chance.
func roundness(size float64) (unit float64) {
	for next := 1.0; math.Mod(size, next) == 0; next *= 10 {
		unit = next
	}
	return unit
}
