package suggest

import (
	"math"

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

// studyRows looks at what a survey of each column alone cannot show.
func (p *problem) studyRows(r Request, survey *tables.Survey) (leaks map[string]string, err error) {
	o := data.Options{
		Shape: p.input.Shape, Outputs: p.outputs(), Loss: string(p.loss), Classes: p.classes, Task: data.Classify,
		Columns: p.columns, Header: &survey.Header, Decimal: r.Decimal,
	}
	if p.loss == spec.MSE {
		o.Task = data.Regress
	}
	for _, target := range survey.Targets {
		o.Targets = append(o.Targets, target.Name)
	}
	set, err := r.table.Open(data.NewEncoding(o), o)
	if err != nil {
		return nil, err
	}
	t := rows{set, set.Samples.(data.Rows), p.columns}
	p.findOrderOfTime(t, survey)
	p.amounts = p.loss == spec.MSE && !p.termsVote() && t.hasSkewedAmounts()
	leaks = t.leaks()
	// What was chosen before the target was known, such as a dose or a year, is a cause and no leak.
	for _, input := range survey.Inputs {
		if len(p.columns) == 1 || input.IsRunning() || input.NamesATime() && p.loss == spec.MSE {
			delete(leaks, input.Name)
		}
	}
	return leaks, set.Close()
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
