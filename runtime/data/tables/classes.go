package tables

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"kiln/runtime/data"
)

// Labels is how a column's texts become classes.
type Labels string

// The ways to read labels. The zero value is Exact, but an error where that is in doubt.
const (
	Exact Labels = "exact" // every spelling is a class, even NA
	Loose Labels = "loose" // spellings of one value are one class, and NA is none
)

// Classes returns the classes of a target column, commonest first.
func (p *Profile) Classes(how Labels) ([]Value, error) {
	values := p.Values()
	if how == "" {
		if err := doubtAbout(values); err != nil {
			return nil, fmt.Errorf("column %q: %w", p.Name, err)
		}
	}
	return classesOf(values, how == Exact, how == Loose), nil
}

// Spellings returns the commonest of the column's values that is written in several ways, or nil.
func (p *Profile) Spellings() []string {
	for _, group := range groupBy(p.Values(), p.notation.looseKey) {
		if len(group) > 1 {
			return textsOf(group)
		}
	}
	return nil
}

// classesOf names a merged class by its commonest spelling. Spellings of yes, and of no,
// always merge, and 1 and 0 with them if there is nothing else.
func classesOf(values []Value, markers, merge bool) []Value {
	values = slices.DeleteFunc(slices.Clone(values), func(v Value) bool {
		return data.IsMissing(v.Text) && (!markers || !couldBeAName(v.Text))
	})
	_, mixed := areTruths(textsOf(values))
	var classes []Value
	for _, group := range groupBy(values, func(text string) string {
		if t, found := truthOf(text); found && mixed && !markers {
			return strconv.FormatBool(t.yes)
		}
		if key := data.CategoryKey(text); merge || isYesOrNo(key) && !markers {
			return sameValue(text)
		}
		return text
	}) {
		class := Value{Text: group[0].Text}
		if word := slices.IndexFunc(group, func(v Value) bool { return !isNumber(v.Text) }); mixed && word > 0 {
			class.Text = group[word].Text
		}
		for _, v := range group {
			class.Count += v.Count
		}
		classes = append(classes, class)
	}
	return classes
}

// sameValue returns one form for the spellings of a label. Y and N stay letters.
func sameValue(text string) string {
	if key := data.CategoryKey(text); key == "y" || key == "n" {
		return key
	}
	return data.Meaning(norm.NFKC.String(text))
}

func isYesOrNo(key string) bool {
	return key == "yes" || key == "no" || key == "true" || key == "false"
}

// couldBeAName reports whether a mark for no value, such as NA, could also name something.
func couldBeAName(marker string) bool {
	return slices.Contains([]string{"na", "n/a", "null"}, strings.ToLower(marker))
}

// doubtAbout refuses labels that programs and people mean in two ways.
func doubtAbout(values []Value) error {
	hasNames := slices.ContainsFunc(values, func(v Value) bool {
		return !data.IsMissing(v.Text) && !isNumber(v.Text) && !isYesOrNo(data.CategoryKey(v.Text))
	})
	for _, v := range values {
		if hasNames && couldBeAName(v.Text) {
			return fmt.Errorf("%q, in %d rows, could be a class or a missing label; --labels exact makes it a class, and --labels loose leaves those rows out", v.Text, v.Count)
		}
	}
	for _, group := range groupBy(classesOf(values, false, false), sameValue) {
		if spellings := textsOf(group); len(group) > 1 && !areCodes(spellings) {
			return fmt.Errorf("%s could be one class or several; --labels exact keeps spellings apart, and --labels loose joins them", data.List(spellings))
		}
	}
	return nil
}

// areCodes reports whether spellings that are alike differ as codes do, such as
// AA and Aa or 007 and 7, and not as one word or one whole number might.
func areCodes(spellings []string) bool {
	if isNumber(spellings[0]) {
		return slices.ContainsFunc(spellings, isPadded) || !strings.HasSuffix(data.Meaning(spellings[0]), ".")
	}
	letters := []rune(data.CategoryKey(spellings[0]))
	return len(letters) <= 2 || len(slices.Compact(letters)) == 1 || slices.ContainsFunc(spellings, hasInnerCapital)
}

// hasInnerCapital reports whether a capital follows a small letter, as in AaBb.
func hasInnerCapital(text string) bool {
	previous := ' '
	for _, r := range text {
		if unicode.IsLower(previous) && unicode.IsUpper(r) {
			return true
		}
		previous = r
	}
	return false
}

// classesFor returns the reading of the labels that gives a network's number of
// classes, the most literal first, or nil.
func classesFor(values []Value, count int) []string {
	for _, merge := range []bool{false, true} {
		for _, markers := range []bool{false, true} {
			if classes := classesOf(values, markers, merge); len(classes) == count {
				names := textsOf(classes)
				data.SortClasses(names)
				return names
			}
		}
	}
	return nil
}
