package tables

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"kiln/runtime/data"
)

// Survey is what one pass over a table shows.
type Survey struct {
	Rows    int
	Header  bool
	Targets []*Profile
	Inputs  []*Profile // every other column
}

// Profile is what one column holds.
type Profile struct {
	Name      string
	Missing   int // cells with no value
	Numbers   data.Moments
	Low, High float64
	Fractions bool // some number is not whole

	rows     int
	unnamed  bool
	counts   map[string]*int // of each text, up to a limit
	overflow bool            // counts is incomplete
	blanks   int             // cells such as "none", which only a column of numbers lacks a value in
	texts    int             // cells that are not numbers
	fault    error           // for the first of those
	example  string
	words    int
	dates    int
	measures int // a number and a unit
	previous float64
	steps    int // numbers that are one more than the one above
	notation notation
}

// Limits on the distinct values counted in a column.
const (
	mostTexts   = 1 << 16
	mostNumbers = 300
)

// Describe surveys the table at path. Of the options, only those that say how
// to read the file count, and Targets.
func Describe(path string, o data.Options) (*Survey, error) {
	var survey *Survey
	err := scan(path, expectationOf(o), func(s *scanner) error {
		targets, err := s.targets(o.Targets)
		if err != nil {
			return err
		}
		profiles := make([]*Profile, s.used)
		for i := range profiles {
			profiles[i] = &Profile{
				Name: s.names[i], Low: math.Inf(1), High: math.Inf(-1), previous: math.NaN(),
				unnamed: s.header != nil && s.header[i] == "", counts: map[string]*int{}, notation: s.notation,
			}
		}
		err = s.each(func(row []string) error {
			for i, p := range profiles {
				if err := p.add(s, row, i, slices.Contains(targets, i)); err != nil {
					return err
				}
			}
			return nil
		})
		survey = &Survey{Rows: s.rows, Header: s.header != nil}
		for _, i := range targets {
			survey.Targets = append(survey.Targets, profiles[i])
		}
		survey.Inputs = slices.DeleteFunc(profiles, func(p *Profile) bool { return slices.Contains(survey.Targets, p) })
		return err
	})
	return survey, err
}

func expectationOf(o data.Options) expectation {
	want := expectation{names: slices.Clone(o.Targets), header: o.Header, decimal: o.Decimal}
	for _, c := range o.Columns {
		if c.Kind != data.Ignored {
			want.names = append(want.names, c.Name)
		}
	}
	return want
}

func scan(path string, want expectation, use func(*scanner) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func(c io.Closer) { _ = c.Close() }(file)
	s, err := newScanner(file, path, want)
	if err != nil {
		return err
	}
	return use(s)
}

// targets returns the named columns, or the last one.
func (s *scanner) targets(names []string) ([]int, error) {
	if s.used < 2 {
		return nil, fmt.Errorf("%s: found one column only, but a table needs inputs and a target, separated by commas, semicolons or tabs", s.file)
	}
	if len(names) == 0 {
		return []int{s.used - 1}, nil
	}
	return s.find(names)
}

func (p *Profile) add(s *scanner, row []string, column int, isTarget bool) error {
	cell := row[column]
	p.rows++
	value, err := s.notation.number(cell)
	switch {
	case errors.Is(err, errAmbiguous):
		return cellError(s.place(), p.Name, cell, err)
	case err != nil:
		p.addText(s, row, column)
	case !math.IsNaN(value):
		p.Numbers.Add(value)
		p.Low, p.High = min(p.Low, value), max(p.High, value)
		p.Fractions = p.Fractions || value != math.Floor(value)
		if value == p.previous+1 {
			p.steps++
		}
		p.previous = value
	case isMissing(cell):
		p.Missing++
		return nil
	default:
		p.blanks++
	}
	if p.overflow {
		return nil
	}
	if count := p.counts[cell]; count != nil {
		*count++
	} else if p.overflow = len(p.counts) >= mostTexts || len(p.counts) >= mostNumbers && p.texts == 0 && !isTarget; !p.overflow {
		p.counts[strings.Clone(cell)] = new(1)
	}
	return nil
}

func (p *Profile) addText(s *scanner, row []string, column int) {
	cell := row[column]
	if p.texts++; p.texts == 1 {
		_, p.fault = s.number(row, column)
		p.example = strings.Clone(cell)
	}
	p.words += 1 + strings.Count(cell, " ")
	if p.texts <= judgedTexts {
		if datePattern().MatchString(cell) {
			p.dates++
		} else if measurePattern().MatchString(cell) {
			p.measures++
		}
	}
}

// Value is one of a column's values, and how often it occurs.
type Value struct {
	Text  string
	Count int
}

// Values returns the column's values, commonest first, each in its commonest
// spelling. It is incomplete if there are very many.
func (p *Profile) Values() []Value {
	counts := map[string]int{}
	for cell, count := range p.counts {
		counts[p.notation.spelling(cell)] += *count
	}
	values, _ := mergeSpellings(counts)
	return values
}

// mergeSpellings counts "Yes" and "yes" as one value, and says which value each
// spelling went to. Short codes that are all common, such as "a" and "A", stay apart.
func mergeSpellings(counts map[string]int) ([]Value, map[string]string) {
	var values []Value
	byKey, merged := map[string]int{}, map[string]string{}
	for _, text := range commonestFirst(counts) {
		key := notation{}.category(text)
		i, found := byKey[key]
		if !found || len(key) <= 2 && key != "no" && 4*counts[text] >= values[i].Count {
			i, values = len(values), append(values, Value{Text: text})
		}
		if !found {
			byKey[key] = i
		}
		values[i].Count += counts[text]
		merged[text] = values[i].Text
	}
	slices.SortStableFunc(values, func(a, b Value) int { return b.Count - a.Count })
	return values, merged
}

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}
