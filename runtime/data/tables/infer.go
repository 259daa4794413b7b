package tables

import (
	"fmt"
	"slices"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/lazy"
)

const (
	judgedTexts = 500 // how many of a column's texts are matched against patterns
	fewValues   = 20  // so few values are categories, whatever they look like
	mostSlots   = 100
)

const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`

var (
	datePattern = lazy.Regexp(`(?i)^([a-z]{3,9},? )?(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|` +
		`\d\d?[- ]` + month + `[- ,]+\d{2,4}|` + month + ` \d\d?,? \d{4}|\d\d?:\d\d(:\d\d)?)([ T.,].*|[AP]M)?$`)
	measurePattern = lazy.Regexp(`^[-+]?[\d.,]+ ?[^\d\s.,-][^\d\s]{0,7}\d?$`)
	identifierName = lazy.Regexp(`(?i:(^|[^\pL])(id|uuid|guid)$|^(id[^\pL].*|index|row|no\.?|#|unnamed: \d+)$)|[a-z](Id|ID)$`)
	dateName       = lazy.Regexp(`(?i)(^|[^\pL])(date|datetime|timestamp)([^\pL]|$)`)
	remarkName     = lazy.Regexp(`(?i)(^|[^\pL])(comments?|notes?|remarks?|description)$`)
)

// Choice is how a column is best read.
type Choice struct {
	data.Column
	Why string // what it holds, or why it is set aside
}

// Choose decides how to read each input. It fails on a column of numbers that has a stray text in it.
func (s *Survey) Choose() ([]Choice, error) {
	choices := make([]Choice, len(s.Inputs))
	width := 0
	for i, p := range s.Inputs {
		var err error
		if choices[i], err = p.choose(); err != nil {
			return nil, err
		}
		width += choices[i].Width()
	}
	// With nothing else to go on, 1, 2, 3 is the input and not a row's number.
	for i, p := range s.Inputs {
		if width == 0 && p.IsNumeric() && p.Low < p.High {
			choices[i] = p.asNumber()
		}
	}
	return choices, nil
}

// IsNumeric reports whether every cell that has a value is a number.
func (p *Profile) IsNumeric() bool { return p.texts == 0 && p.Numbers.Count > 0 }

// Fault returns the error for the first cell that is not a number, if there is one.
func (p *Profile) Fault() error { return p.fault }

// HasStrayText reports whether the column is numbers but for a few mistakes,
// as opposed to categories such as 1, 2 and "3 or more".
func (p *Profile) HasStrayText() bool {
	rare := p.texts > 0 && p.texts < p.Numbers.Count && (p.texts == 1 || 20*p.texts <= p.Numbers.Count)
	return rare && (p.texts == 1 || len(p.counts) > fewValues)
}

func (p *Profile) choose() (Choice, error) {
	values := p.Values()
	if why := p.uselessBecause(len(values)); why != "" {
		return Choice{data.Column{Name: p.Name, Kind: data.Ignored}, why}, nil
	}
	switch {
	case p.HasStrayText():
		return Choice{}, p.fault
	case p.IsNumeric():
		return p.asNumber(), nil
	}
	return p.asCategory(values), nil
}

func (p *Profile) uselessBecause(distinct int) string {
	present, judged := p.rows-p.Missing, min(p.texts, judgedTexts)
	many := distinct > fewValues
	varied := many && (2*distinct > present || p.overflow && !p.IsNumeric())
	whole := p.Numbers.Count > p.texts && !p.Fractions
	switch {
	case present == 0:
		return "empty"
	case distinct == 1 && p.Missing == 0:
		return "the same in every row"
	case 2*p.texts > present && 10*p.dates >= 9*judged, whole && p.Low > 10000 && dateName().MatchString(p.Name):
		return "a date or time"
	case !p.Fractions && (p.unnamed && distinct == present || identifierName().MatchString(p.Name) && (distinct == present || many && (whole || varied))):
		return "an identifier"
	case whole && many && (10*p.steps >= 7*present && p.High-p.Low >= float64(present)/4):
		return "a running number"
	case p.IsNumeric() || p.HasStrayText():
		return ""
	case p.words >= 3*present && (varied || remarkName().MatchString(p.Name)):
		return "free text"
	case many && 2*p.measures > judged && 2*p.texts > present:
		return fmt.Sprintf("numbers with units, such as %.30q; remove the units to use it", p.example)
	case many && p.Numbers.Count > p.texts:
		return fmt.Sprintf("numbers mixed with text, such as %.30q", p.example)
	case varied || distinct == present && present >= 8:
		return "an identifier, or text that seldom repeats"
	}
	return ""
}

func (p *Profile) asNumber() Choice {
	c := Choice{data.Column{Name: p.Name, Kind: data.Number}, fmt.Sprintf("%.6g to %.6g", p.Low, p.High)}
	if missing := p.Missing + p.blanks; missing > 0 {
		c.Why += fmt.Sprintf("; %d missing", missing)
		if missing >= 5 && 100*missing >= p.rows {
			c.Kind = data.NumberOrMissing
		}
	}
	return c
}

// asCategory gives no input to values too rare to learn anything about.
func (p *Profile) asCategory(values []Value) Choice {
	if p.Missing > 0 {
		values = append(values, Value{"(missing)", p.Missing})
		slices.SortStableFunc(values, func(a, b Value) int { return b.Count - a.Count })
	}
	slots := min(len(values), mostSlots)
	for slots > fewValues && values[slots-1].Count < 5 {
		slots--
	}
	const mostShown = 4
	var shown []string
	for _, v := range values[:min(len(values), mostShown)] {
		shown = append(shown, fmt.Sprintf("%.20s", v.Text))
	}
	if len(values) > mostShown {
		shown = append(shown, fmt.Sprintf("and %d more", len(values)-mostShown))
	}
	return Choice{data.Column{Name: p.Name, Kind: data.Category, Slots: slots}, strings.Join(shown, ", ")}
}
