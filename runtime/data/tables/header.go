package tables

import (
	"slices"
	"strconv"
	"strings"
)

// start returns the index in rows of the table's first row, and whether that is
// a header. The names are those that a header is expected to hold.
func (l *layout) start(names []string, header *bool) (first int, isHeader bool) {
	for first < len(l.rows)-1 && l.isTitle(l.rows[first]) {
		first++
	}
	if header != nil && !*header {
		return first, false
	}
	if row, found := l.rowNaming(names); found {
		return row, true
	}
	numeric := l.numericColumns()
	if !slices.Contains(numeric, true) {
		return first, header != nil || !l.recurs(first)
	}
	// The header is the fullest row of words above the numbers.
	best := -1
	for i := first; i < len(l.rows); i++ {
		numbers, words := l.count(l.rows[i], numeric)
		if numbers > 0 && numbers >= words {
			// Some columns may be named by numbers, such as years, if no names are known.
			if best < 0 && words > 0 && len(names) <= 1 && l.hasOnlyNames(i) {
				best = i
			}
			break
		}
		if words > 0 && (best < 0 || filled(l.rows[i]) > filled(l.rows[best])) {
			best = i
		}
	}
	if best >= 0 {
		return best, true
	}
	return first, header != nil || isCounting(l.rows[first])
}

// isTitle reports whether a row is too slight to belong to the table.
func (l *layout) isTitle(row []string) bool {
	return isRemark(row) || !slices.ContainsFunc(row, isNumber) && filled(row) == 1 && (l.width > 2 || len(row) < l.width)
}

// rowNaming returns the row that holds the most of the names.
func (l *layout) rowNaming(names []string) (row int, found bool) {
	const deepest = 30
	wanted := map[string]bool{}
	for _, name := range names {
		// A few numbers are positions, but many are names: wavelengths, say.
		if !isNumber(name) || len(names) > 8 {
			wanted[nameKey(name)] = true
		}
	}
	delete(wanted, "")
	most := 0
	for i := 0; i < min(len(l.rows), deepest) && most < len(wanted); i++ {
		named, words := map[string]bool{}, false
		for _, cell := range l.rows[i] {
			if key := nameKey(cell); wanted[key] {
				named[key], words = true, words || !isNumber(cell)
			}
		}
		if len(named) > most && (words || len(named) == len(wanted)) && !l.isTitle(l.rows[i]) {
			row, most = i, len(named)
		}
	}
	return row, most > 0 && 2*most >= len(wanted)
}

// numericColumns says which columns hold mostly numbers in the last rows.
func (l *layout) numericColumns() []bool {
	const enough = 20
	numeric := make([]bool, l.width)
	for column := range numeric {
		balance := 0
		for _, row := range l.rows[max(len(l.rows)/2, len(l.rows)-enough):] {
			switch {
			case len(row) <= column || isRemark(row) || isMissingNumber(row[column]):
			case isNumber(row[column]):
				balance++
			default:
				balance--
			}
		}
		numeric[column] = balance > 0
	}
	return numeric
}

// columnsOfNumbers returns the places of the numericColumns.
func (l *layout) columnsOfNumbers() []int {
	var columns []int
	for column, numeric := range l.numericColumns() {
		if numeric {
			columns = append(columns, column)
		}
	}
	return columns
}

// count returns how many numbers and words a row has in the numeric columns.
func (l *layout) count(row []string, numeric []bool) (numbers, words int) {
	for column, cell := range row[:min(len(row), l.width)] {
		switch {
		case !numeric[column] || isMissingNumber(cell):
		case !isNumber(cell):
			words++
		case len(row) >= l.width:
			numbers++
		}
	}
	return numbers, words
}

// hasOnlyNames reports whether a row's texts are plain words that occur nowhere below it.
func (l *layout) hasOnlyNames(index int) bool {
	for column, cell := range l.rows[index] {
		spoilt := strings.ContainsAny(cell, "0123456789#") || strings.HasPrefix(nameKey(cell), "inf")
		if cell != "" && !isNumber(cell) && (spoilt || l.occursBelow(index, column)) {
			return false
		}
	}
	return true
}

func (l *layout) occursBelow(index, column int) bool {
	return slices.ContainsFunc(l.rows[index+1:], func(row []string) bool { return column < len(row) && row[column] == l.rows[index][column] })
}

// isUnits reports whether a row has words where the others have numbers, and little else in common with them.
func (l *layout) isUnits(index int) bool {
	numbers, words := l.count(l.rows[index], l.numericColumns())
	return numbers == 0 && words > 0 && !isRule(l.rows[index]) && !l.recurs(index)
}

// isRule reports whether a row is nothing but dashes.
func isRule(row []string) bool {
	return strings.Trim(strings.Join(row, ""), "-–—=:") == ""
}

// recurs reports whether most of a row's cells occur again below it, as a
// header's would not.
func (l *layout) recurs(index int) bool {
	count := 0
	for column, cell := range l.rows[index] {
		if cell != "" && l.occursBelow(index, column) {
			count++
		}
	}
	return 2*count >= filled(l.rows[index])
}

// isCounting reports whether a row starts 0, 1, 2, 3, as pandas names columns.
func isCounting(row []string) bool {
	if row[0] == "" {
		row = row[1:]
	}
	for i, cell := range row {
		if cell != strconv.Itoa(i) && (i < len(row)-1 || isNumber(cell)) {
			return false
		}
	}
	return len(row) >= 4
}
