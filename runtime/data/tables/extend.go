package tables

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"kiln/runtime/data"
)

// Extend is Choose for a network that is yet to be designed, and so can be
// given dates, texts and categories of very many values.
func (s *Survey) Extend() ([]Choice, error) {
	choices, err := s.Choose()
	if err != nil {
		return nil, err
	}
	for i, p := range s.Inputs {
		if choices[i], err = p.extend(choices[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", s.path, err)
		}
	}
	// With nothing else to go on, names and titles are texts and not identifiers.
	if !slices.ContainsFunc(choices, func(c Choice) bool { return c.Kind != data.Ignored }) {
		for i, p := range s.Inputs {
			if choices[i].Why == seldomRepeats && !identifierName().MatchString(p.Name) {
				choices[i] = p.asText()
			}
		}
	}
	return choices, nil
}

func (p *Profile) extend(c Choice) (Choice, error) {
	if p.declared == "" && p.texts > 0 && p.Numbers.Count == 0 && p.Distinct() > 2 { // it may be in a form that the survey does not know
		if date, err := p.asDate(); err == nil {
			return date, nil
		}
	}
	switch {
	case p.declared == data.Date || c.Why == aDate:
		date, err := p.asDate()
		if err != nil && p.declared == "" {
			return Choice{c.Column, fmt.Sprintf("%s, but %v", aDate, err)}, nil
		} else if err != nil {
			return c, fmt.Errorf("column %q: %w", p.Name, err)
		}
		return date, nil
	case p.declared == data.Text, c.Why == freeText:
		return p.asText(), nil
	case c.Kind != data.Category:
		return c, nil
	}
	const often = 3 // rarer values share an embedding, which is then ready for new ones
	values := p.Values()
	repeated := 0
	for repeated < len(values) && values[repeated].Count >= often {
		repeated++
	}
	switch wordy := p.declared == "" && p.words >= 3*p.rows; {
	case wordy && len(values) > mostSlots && 10*cellsOf(values[:repeated]) < 9*p.rows:
		return p.asText(), nil
	case c.Slots == mostSlots && repeated > mostSlots:
		c.Slots, c.Indexed = repeated, true
	case wordy && 2*cellsOf(values[:c.Slots]) < p.rows: // most rows would get no input
		return p.asText(), nil
	}
	return c, nil
}

func cellsOf(values []Value) (cells int) {
	for _, v := range values {
		cells += v.Count
	}
	return cells
}

// asDate takes the order in which every cell is a date. Of several it takes the one
// in which the dates lie closest together: 1/2 to 1/12 are likelier days than months.
func (p *Profile) asDate() (Choice, error) {
	values := p.Values()
	orders := []string{"", monthFirst, dayFirst}
	if i := slices.IndexFunc(values, func(v Value) bool { return !data.IsMissing(v.Text) }); i >= 0 && strings.Count(values[i].Text, ".") >= 2 {
		orders = []string{"", dayFirst, monthFirst}
	}
	var best []calendar
	var fault error
	mostRead := -1
	for _, order := range orders {
		switch c, err := readCalendar(values, order); {
		case err == nil:
			best = append(best, c)
		case c.Count > mostRead:
			fault, mostRead = err, c.Count
		}
	}
	if best == nil {
		return Choice{}, fault
	}
	c := slices.MinFunc(best, func(a, b calendar) int { return cmp.Compare(a.High-a.Low, b.High-b.Low) })
	if c.order != "" && c.yearFirst >= leastSwapped && !c.lateDay {
		return Choice{}, errors.New("a spreadsheet seems to have swapped day and month where it could: the dates that start with the year have no day past the 12th")
	}
	choice := Choice{data.Column{Name: p.Name, Kind: data.Date, Order: c.order, Clock: c.clock}, "such as " + cmp.Or(p.example, values[0].Text)}
	if slices.ContainsFunc(best, func(other calendar) bool { return other.Moments != c.Moments }) {
		choice.Why += "; " + orderInDoubt
	}
	return choice, nil
}

const orderInDoubt = "its order is a guess"

// InDoubt reports whether the column has dates that could be read in another order too.
func (c Choice) InDoubt() bool { return c.Kind == data.Date && strings.HasSuffix(c.Why, orderInDoubt) }

// calendar is what a column's dates are like, if they are read in some order.
type calendar struct {
	data.Moments
	order string
	clock bool

	yearFirst int  // the dates that are written so
	lateDay   bool // one of those has a day that could be no month
}

// leastSwapped is how many dates cannot all have early days by chance.
const leastSwapped = 10

func readCalendar(values []Value, order string) (calendar, error) {
	c := calendar{order: order}
	for _, v := range values {
		days, err := readDate(v.Text, order)
		if err != nil {
			return c, fmt.Errorf("%.30q %w", v.Text, errNotDate)
		}
		if !math.IsNaN(days) {
			c.Add(days)
			if written, err := time.Parse(time.DateOnly, v.Text[:min(len(v.Text), len(time.DateOnly))]); err == nil {
				c.yearFirst, c.lateDay = c.yearFirst+1, c.lateDay || written.Day() > 12
			}
			c.clock = c.clock || days != math.Floor(days)
		}
	}
	return c, nil
}

// asText has room for the terms of nine texts in ten, and for every term that occurs.
func (p *Profile) asText() Choice {
	const mostTerms, step = 512, 16
	c := takeCensus(textsOf(p.Values()))
	slices.Sort(c.lengths)
	terms := min((c.lengths[len(c.lengths)*9/10]/step+1)*step, mostTerms)
	column := data.Column{Name: p.Name, Kind: data.Text, Slots: max(len(c.counts), 1), Terms: terms}
	return Choice{column, fmt.Sprintf("such as %.30q", p.example)}
}

// Distinct returns how many values the column has, as far as they were counted: to a few hundred at least.
func (p *Profile) Distinct() int { return len(p.counts) }

// NamesGroups reports whether the column is an identifier, of which there are many and which often repeats.
func (p *Profile) NamesGroups() bool {
	const leastGroups = 25
	return identifierName().MatchString(p.Name) && len(p.counts) >= leastGroups && 10*len(p.counts) < 9*p.countedCells()
}

// countedCells leaves out the missing ones, and those after counting stopped.
func (p *Profile) countedCells() (cells int) {
	for text, count := range p.counts {
		if !data.IsMissing(text) {
			cells += *count
		}
	}
	return cells
}

// IgnoredTime returns how to read a column that the user set aside, if it holds times. They still say which rows are the latest.
func (p *Profile) IgnoredTime() (column data.Column, ok bool) {
	switch {
	case p.declared != data.Ignored:
	case p.IsNumeric() && p.NamesATime():
		return data.Column{Name: p.Name, Kind: data.Number}, true
	case p.texts > 0 && p.Distinct() > 2:
		date, err := p.asDate()
		return date.Column, err == nil
	}
	return column, false
}

// NamesATime reports whether a column of numbers is named as a time, or holds nothing but years or the like.
func (p *Profile) NamesATime() bool {
	return !identifierName().MatchString(p.Name) && isMovingName(p.Name) || p.Numbers.isTime()
}
