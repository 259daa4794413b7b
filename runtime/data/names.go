package data

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// SortClasses puts class names in order: numbers by value, then the rest by text.
func SortClasses(names []string) { slices.SortFunc(names, compareClasses) }

func compareClasses(a, b string) int {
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
}

// NumberedClasses returns "0", "1", ... for classes that have no names.
func NumberedClasses(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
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
