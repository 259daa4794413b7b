package data

import "strings"

// NameIndex finds classes or categories by name. A spelling that it does not
// hold matches the one name, if there is only one, that it is another way to write.
type NameIndex [len(nameForms)]map[string]int

// nameForms are the ways to compare names, the strictest first.
var nameForms = [...]func(string) string{func(name string) string { return name }, CategoryKey, Meaning}

const ambiguous = -1

// NewNameIndex indexes the given names.
func NewNameIndex(names []string) *NameIndex {
	var index NameIndex
	for level, form := range nameForms {
		index[level] = make(map[string]int, len(names))
		for i, name := range names {
			key := form(name)
			if first, taken := index[level][key]; !taken {
				index[level][key] = i
			} else if first != ambiguous && names[first] != name {
				index[level][key] = ambiguous
			}
		}
	}
	return &index
}

// Exact returns the place of a name that is spelled just so.
func (x *NameIndex) Exact(name string) (int, bool) {
	i, found := x[0][name]
	return i, found
}

// Find returns the place of a name.
func (x *NameIndex) Find(name string) (int, bool) {
	for level, form := range nameForms {
		if i, found := x[level][form(name)]; found {
			return i, i != ambiguous
		}
	}
	return 0, false
}

func (x *NameIndex) count(names []string) int {
	count := 0
	for _, name := range names {
		if _, found := x.Find(name); found {
			count++
		}
	}
	return count
}

// CategoryKey returns a name without its letter case, spacing and final full stop.
func CategoryKey(text string) string {
	return strings.TrimSuffix(strings.ToLower(strings.Join(strings.Fields(text), " ")), ".")
}

// Meaning is CategoryKey with one form for all the ways to write yes, no, a
// missing value, or a number.
func Meaning(text string) string {
	key := CategoryKey(text)
	whole, fraction, _ := strings.Cut(key, ".")
	switch {
	case key == "y", key == "true":
		return "yes"
	case key == "n", key == "false":
		return "no"
	case IsMissing(key):
		return ""
	case strings.Trim(strings.TrimPrefix(whole, "-")+fraction, "0123456789") == "":
		return strings.TrimLeft(whole, "0") + "." + strings.TrimRight(fraction, "0")
	}
	return key
}

// IsMissing reports whether a text is one that programs write for no value.
func IsMissing(text string) bool {
	if len(text) > 4 {
		return false
	}
	switch strings.ToLower(text) {
	case "", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", `\n`:
		return true
	}
	return false
}
