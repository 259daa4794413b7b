package tables

import (
	"errors"
	"math"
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

	path string
}

// Profile is what one column holds.
type Profile struct {
	Name    string
	Missing int // cells with no value
	Numbers sequence

	rows      int
	unnamed   bool
	counts    map[string]*int // of each text, up to a limit
	overflow  bool            // counts is incomplete
	blanks    int             // cells such as "none", which only a column of numbers lacks a value in
	texts     int             // cells that are not numbers
	fault     error           // for the first of those
	ambiguous int             // cells such as 1,250 in a file that does not show its decimal mark
	doubt     error           // for the first of those
	padding   padding
	declared  data.ColumnKind // by the user, or empty
	example   string
	words     int
	dates     int
	measures  int // a number and a unit
	notation  notation
}

// Limits on the distinct values counted in a column.
const (
	mostTexts   = 1 << 16
	mostNumbers = 300
)

// Describe surveys the table. Of the options, only those that say how
// to read the file count, and Targets.
func (f *File) Describe(o data.Options) (*Survey, error) {
	var survey *Survey
	err := f.scan(expectationOf(o), func(s *scanner) error {
		targets, err := s.targets(o.Targets)
		if err != nil {
			return err
		}
		s.readNumbersIn(s.layout.columnsOfNumbers())
		profiles := make([]*Profile, s.used)
		for i := range profiles {
			profiles[i] = &Profile{Name: s.names[i], unnamed: s.header != nil && s.header[i] == "", counts: map[string]*int{}, notation: s.notation}
		}
		err = s.eachSample(func(row []string) error {
			for i, p := range profiles {
				p.add(s, row, i)
				p.count(row[i], slices.Contains(targets, i))
			}
			return nil
		})
		survey = &Survey{Rows: s.rows, Header: s.header != nil, path: f.Path}
		for _, i := range targets {
			survey.Targets = append(survey.Targets, profiles[i])
		}
		survey.Inputs = slices.DeleteFunc(profiles, func(p *Profile) bool { return slices.Contains(survey.Targets, p) })
		return err
	})
	return survey, err
}

func (p *Profile) add(s *scanner, row []string, column int) {
	cell := row[column]
	p.rows++
	switch value, err := s.notation.number(cell); {
	case errors.Is(err, errAmbiguous):
		if p.ambiguous++; p.ambiguous == 1 {
			_, p.doubt = s.number(row, column)
		}
	case err != nil:
		p.addText(s, row, column)
	case !math.IsNaN(value):
		p.Numbers.add(value)
		p.padding.add(cell, value)
	case data.IsMissing(cell):
		p.Missing++
	default:
		p.blanks++
	}
}

func (p *Profile) count(cell string, isTarget bool) {
	if p.overflow {
		return
	}
	if count := p.counts[cell]; count != nil {
		*count++
		return
	}
	quantity := p.texts == 0 && p.padding.cells == 0 && !isTarget
	if p.overflow = len(p.counts) >= mostTexts || len(p.counts) >= mostNumbers && quantity; !p.overflow {
		p.counts[strings.Clone(cell)] = new(1)
	}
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

// Values returns the column's values as they are spelled, commonest first, and
// the marks for no value among them. It is incomplete if there are very many.
func (p *Profile) Values() []Value {
	counts := map[string]int{}
	for cell, count := range p.counts {
		counts[spelling(cell)] += *count
	}
	return commonestFirst(counts)
}
