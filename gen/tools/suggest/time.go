package suggest

import (
	"fmt"
	"math"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/tables"
	"kiln/spec"
)

func isTime(c data.Column, input *tables.Profile) bool {
	return c.Kind == data.Date || !c.IsText() && input.NamesATime()
}

// timeOrder is how a table's rows follow a column of times. It is zero if there is no such column.
type timeOrder struct {
	column string
	end    string // "last" or "first", if the rows are sorted by it
	inRuns bool   // they are several series, one after another
}

// findOrderOfTime has validation take the latest rows, if the file is one series in order of time, or several.
func (p *problem) findOrderOfTime(t rows, r Request, survey *tables.Survey) {
	note := func(format string, args ...any) { p.notes = append(p.notes, fmt.Sprintf(format, args...)) }
	order, ignored := t.orderOfTime(survey), false
	if order == (timeOrder{}) {
		order, ignored = p.orderOfIgnoredTimes(r, survey), true
	}
	switch {
	case order.end != "":
		p.holdOut = order.end
		note("the rows are in order of %q, so validation takes the latest", order.column)
	case order.inRuns && ignored: // training can sort only by a column that it reads
		note("the rows are in runs of %q, but without that column validation is at random, and later rows may score worse", order.column)
	case order.inRuns:
		p.holdOut, p.orderBy = "last", order.column
		note("the rows are in runs of %q, so validation takes the latest by that", order.column)
	case order.column != "" && !ignored:
		note("the rows are in no order of %q, so validation is at random; if new rows will be later ones, add `hold_out: last` and `order_by: %s` under train", order.column, spec.Quote(order.column))
	}
}

// orderOfTime prefers a column that sorts the rows, then one that is in runs, and then any date.
func (t rows) orderOfTime(survey *tables.Survey) (order timeOrder) {
	const inRuns, firstYear = 3, 1900
	for k, c := range t.columns {
		input := profileOf(survey, c)
		if !isTime(c, input) {
			continue
		}
		times := t.values(k)
		if end := latestEnd(times); end != "" {
			return timeOrder{column: c.Name, end: end}
		}
		// Months and times of day come round again, so the greatest need not be the latest.
		if len(times) == 0 || slices.Max(times)-slices.Min(times) <= 1 || c.Kind != data.Date && input.Numbers.Low < firstYear {
			continue
		}
		if rises, falls := steps(times); !order.inRuns && max(rises, falls) > inRuns*min(rises, falls) {
			order = timeOrder{column: c.Name, inRuns: true}
		} else if order.column == "" && c.Kind == data.Date {
			order.column = c.Name
		}
	}
	return order
}

// orderOfIgnoredTimes keeps a series from being validated at random just because its dates are no input.
func (p *problem) orderOfIgnoredTimes(r Request, survey *tables.Survey) timeOrder {
	var columns []data.Column
	for _, input := range survey.Inputs {
		if c, ok := input.IgnoredTime(); ok {
			columns = append(columns, c)
		}
	}
	if columns == nil {
		return timeOrder{}
	}
	t, err := p.readRows(r, survey, columns)
	if err != nil { // a bad cell may be why they are ignored
		return timeOrder{}
	}
	defer func() { _ = t.Close() }()
	return t.orderOfTime(survey)
}

// values returns a column's numbers or dates, without the missing ones.
func (t rows) values(column int) []float64 {
	values := make([]float64, t.Len)
	for row := range values {
		values[row] = t.Cell(row, column)
	}
	return slices.DeleteFunc(values, math.IsNaN)
}

// latestEnd returns "last" or "first" if the times are sorted, and otherwise "".
func latestEnd(times []float64) string {
	if isChronological(times) {
		return "last"
	}
	backward := slices.Clone(times)
	if slices.Reverse(backward); isChronological(backward) {
		return "first"
	}
	return ""
}

// isChronological reports whether times rise, but for a few stragglers.
func isChronological(times []float64) bool {
	const risesPerFall = 20
	if rises, falls := steps(times); rises <= risesPerFall*falls {
		return false
	}
	// Series that follow each other rise nearly always too, but each starts again.
	cut := len(times) * 4 / 5
	earlier, latest := slices.Sorted(slices.Values(times[:cut])), slices.Sorted(slices.Values(times[cut:]))
	return latest[len(latest)/20] >= earlier[len(earlier)*19/20]
}

func steps(times []float64) (rises, falls int) {
	for i := 1; i < len(times); i++ {
		if times[i] > times[i-1] {
			rises++
		} else if times[i] < times[i-1] {
			falls++
		}
	}
	return rises, falls
}
