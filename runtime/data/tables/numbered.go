package tables

import (
	"fmt"
	"math"
	"slices"

	"kiln/runtime/data"
)

// namesColumnsByNumbers reports whether a row that has numbers where the others do is a
// header all the same, as "state,2022" is. It is an error if it could well be either.
func (s *scanner) namesColumnsByNumbers(index int) (bool, error) {
	l, row := s.layout, s.layout.rows[index]
	if s.after != nil {
		isAbsent := func(name string) bool { return !slices.Contains(row, name) }
		return s.after.Header && len(s.wanted) > 0 && !slices.ContainsFunc(s.wanted, isAbsent), nil
	}
	const leastRows, longRun = 3, 6
	columns := l.columnsOfNumbers()
	if len(columns) == 0 || len(l.rows)-index <= leastRows {
		return false, nil
	}
	for column, cell := range row {
		if cell != "" && !slices.Contains(columns, column) && l.occursBelow(index, column) {
			return false, nil
		}
	}
	if row[0] == "" && columns[0] == 0 && len(columns) > 1 { // an index has no name
		columns = columns[1:]
	}
	numbers, hasLabel := numbersAt(row, columns), len(columns) < len(row)
	years, apart, wholeAmongFractions := true, true, true
	for k, number := range numbers {
		below, fractions := l.numbersBelow(index, columns[k])
		span := below.High - below.Low
		years = years && isYear(number) && !(isYear(below.Low) && isYear(below.High))
		apart = apart && (number > below.High+span || number < below.Low-span)
		wholeAmongFractions = wholeAmongFractions && number == math.Trunc(number) && 2*fractions > below.Count
	}
	isRun := stepsEvenly(numbers) && !stepsEvenly(numbersAt(l.rows[index+1], columns))
	switch {
	case years && (isRun || apart || wholeAmongFractions) && (hasLabel || len(numbers) > 1),
		isRun && (len(numbers) >= longRun && hasLabel || apart):
		return true, nil
	case years && (hasLabel || len(numbers) > 1), hasLabel && (apart || isRun) && wholeAmongFractions:
		return false, fmt.Errorf("%s:%d: this row could be data, or a header that names columns by numbers; say which with `header: true` or `header: false` under `data` (init: --header or --no-header)", s.file, l.lines[index])
	}
	return false, nil
}

// numbersAt gives NaN for a cell that is no number.
func numbersAt(row []string, columns []int) []float64 {
	numbers := slices.Repeat([]float64{math.NaN()}, len(columns))
	for k, column := range columns {
		if column >= len(row) {
			break
		}
		for _, decimal := range []string{",", "."} {
			if value, err := (notation{decimal: decimal}).number(row[column]); err == nil {
				numbers[k] = value
			}
		}
	}
	return numbers
}

func (l *layout) numbersBelow(index, column int) (all data.Moments, fractions int) {
	for _, row := range l.rows[index+1:] {
		if value := numbersAt(row, []int{column})[0]; !math.IsNaN(value) {
			if all.Add(value); value != math.Trunc(value) {
				fractions++
			}
		}
	}
	return all, fractions
}

func isYear(number float64) bool {
	return number >= 1800 && number <= 2100 && number == math.Trunc(number)
}

// stepsEvenly reports whether three or more numbers rise or fall by one amount.
func stepsEvenly(numbers []float64) bool {
	for i := 2; i < len(numbers); i++ {
		if step := numbers[1] - numbers[0]; !(math.Abs(numbers[i]-numbers[i-1]-step) < 1e-6*math.Abs(step)) {
			return false
		}
	}
	return len(numbers) >= 3
}
