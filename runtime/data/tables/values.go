package tables

import (
	"cmp"
	"slices"
)

// Value is one of a column's values, and how often it occurs.
type Value struct {
	Text  string
	Count int
}

// valuesOf returns the values of cells that occur so many times, commonest first.
func valuesOf(cells []string, counts []int) []Value {
	bySpelling := map[string]int{}
	for i, cell := range cells {
		if counts[i] > 0 {
			bySpelling[spelling(cell)] += counts[i]
		}
	}
	return commonestFirst(bySpelling)
}

func commonestFirst(counts map[string]int) []Value {
	values := make([]Value, 0, len(counts))
	for text, count := range counts {
		values = append(values, Value{text, count})
	}
	slices.SortFunc(values, func(a, b Value) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Text, b.Text)) })
	return values
}

// groupBy gathers the values that have the same key, the commonest group first.
func groupBy(values []Value, key func(text string) string) [][]Value {
	members, counts := map[string][]Value{}, map[string]int{}
	for _, v := range values {
		k := key(v.Text)
		members[k] = append(members[k], v)
		counts[k] += v.Count
	}
	var groups [][]Value
	for _, k := range commonestFirst(counts) {
		groups = append(groups, members[k.Text])
	}
	return groups
}

func textsOf(values []Value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.Text
	}
	return texts
}
