package data

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// SortClasses puts class names in order: numbers by value, then the rest by text.
func SortClasses(names []string) {
	slices.SortFunc(names, func(a, b string) int {
		x, notX := strconv.ParseFloat(a, 64)
		y, notY := strconv.ParseFloat(b, 64)
		switch {
		case notX == nil && notY == nil:
			return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
		case notX == nil:
			return -1
		case notY == nil:
			return 1
		}
		return cmp.Compare(a, b)
	})
}

// NumberedClasses returns "0", "1", ... for classes that have no names.
func NumberedClasses(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

// ClassIndex finds classes by name. Letter case and spacing count only where
// they tell two classes apart.
type ClassIndex map[string]int32

// NewClassIndex indexes the given names.
func NewClassIndex(names []string) ClassIndex {
	index := ClassIndex{}
	for i, name := range slices.Backward(names) {
		index[CategoryKey(name)] = int32(i)
	}
	for i, name := range names {
		index[name] = int32(i)
	}
	return index
}

// Find returns the class that has the given name.
func (x ClassIndex) Find(name string) (int32, bool) {
	class, found := x[name]
	if !found {
		class, found = x[CategoryKey(name)]
	}
	return class, found
}

// List quotes the first few names, for a message.
func List(names []string) string {
	const most = 12
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}

func (x ClassIndex) count(names []string) int {
	count := 0
	for _, name := range names {
		if _, found := x.Find(name); found {
			count++
		}
	}
	return count
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

// Interner numbers texts in the order that they are first seen. Its zero value is ready for use.
type Interner struct {
	Texts []string
	ids   map[string]int32
}

// ID returns the index of text in Texts, adding it if need be.
func (n *Interner) ID(text string) int32 {
	id, found := n.ids[text]
	if !found {
		if n.ids == nil {
			n.ids = map[string]int32{}
		}
		id, text = int32(len(n.Texts)), strings.Clone(text)
		n.ids[text], n.Texts = id, append(n.Texts, text)
	}
	return id
}
