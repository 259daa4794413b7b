package suggest

import (
	"math"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/tables"
	"kiln/spec"
)

// rows is a table, read as its spec will read it.
type rows struct {
	*data.Set
	data.Rows
	columns []data.Column
}

func (p *problem) readRows(r Request, survey *tables.Survey, columns []data.Column) (rows, error) {
	o := data.Options{
		Shape: spec.Shape{data.Width(columns)}, Outputs: p.outputs(), Loss: string(p.loss), Classes: p.classes, Task: data.Classify,
		Columns: columns, Header: &survey.Header, Decimal: r.Decimal,
	}
	if p.loss == spec.MSE {
		o.Task = data.Regress
	}
	for _, target := range survey.Targets {
		o.Targets = append(o.Targets, target.Name)
	}
	set, err := r.table.Open(data.NewEncoding(o), o)
	if err != nil {
		return rows{}, err
	}
	return rows{set, set.Samples.(data.Rows), columns}, nil
}

// studyRows looks at what a survey of each column alone cannot show.
func (p *problem) studyRows(r Request, survey *tables.Survey) (leaks map[string]string, err error) {
	t, err := p.readRows(r, survey, p.columns)
	if err != nil {
		return nil, err
	}
	p.findOrderOfTime(t, r, survey)
	p.amounts = p.loss == spec.MSE && !p.termsVote() && t.hasSkewedAmounts()
	leaks = t.leaks()
	// What was chosen before the target was known, such as a dose or a year, is a cause and no leak.
	for _, c := range p.columns {
		if leaks[c.Name] == "" {
			continue
		}
		input := profileOf(survey, c)
		if len(p.columns) == 1 || input.IsRunning() || isTime(c, input) && p.loss == spec.MSE {
			delete(leaks, c.Name)
		}
	}
	return leaks, t.Close()
}

func profileOf(survey *tables.Survey, c data.Column) *tables.Profile {
	return survey.Inputs[slices.IndexFunc(survey.Inputs, func(p *tables.Profile) bool { return p.Name == c.Name })]
}

// hasSkewedAmounts reports whether every target is like a count or a price: crowded near zero, with a long tail above.
func (t rows) hasSkewedAmounts() bool {
	for k := range t.Encoding.Targets {
		var m data.Moments
		for row := range t.Len {
			m.Add(t.Quantity(row, k))
		}
		skewness := 0.0
		for row := range t.Len {
			skewness += math.Pow((t.Quantity(row, k)-m.Mean)/m.Spread(), 3) / float64(t.Len)
		}
		if m.Low < 0 || m.Mean > 3*m.Spread() || skewness < 1 {
			return false
		}
	}
	return true
}
