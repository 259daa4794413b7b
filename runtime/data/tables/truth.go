package tables

import (
	"slices"

	"kiln/runtime/data"
)

// truth is a yes or a no, as a word or as a digit.
type truth struct{ yes, digit bool }

var truths = map[string]truth{
	data.Meaning("yes"): {true, false}, data.Meaning("no"): {false, false},
	data.Meaning("1"): {true, true}, data.Meaning("0"): {false, true},
}

func truthOf(text string) (truth, bool) {
	t, found := truths[data.Meaning(text)]
	return t, found && !isPadded(text) && text != "."
}

// areTruths reports whether every text that has a value is a yes or a no, and
// whether they are written both as words and as digits.
func areTruths(texts []string) (all, mixed bool) {
	var words, digits bool
	for _, text := range texts {
		t, found := truthOf(text)
		if !found && !data.IsMissing(text) {
			return false, false
		}
		words, digits = words || found && !t.digit, digits || found && t.digit
	}
	return words || digits, words && digits
}

// placeOfTruth finds the name that says the same as a text, if the names are all yes or no.
// Among other names a digit could be the place of any.
func placeOfTruth(text string, names []string) (int, bool) {
	given, found := truthOf(text)
	if !found {
		return 0, false
	}
	if all, _ := areTruths(names); !all {
		return 0, false
	}
	place := slices.IndexFunc(names, func(name string) bool {
		t, found := truthOf(name)
		return found && t.yes == given.yes
	})
	return place, place >= 0
}

// input reads a cell of a column of numbers. If training's went from 0 to 1, no and yes are those.
func (s *scanner) input(row []string, column int, seen *data.Seen) (float64, error) {
	value, err := s.number(row, column)
	if err != nil && seen != nil && (seen.Low == 0 || seen.Low == 1) && (seen.High == 0 || seen.High == 1) {
		if place, found := placeOfTruth(row[column], []string{"0", "1"}); found {
			return float64(place), nil
		}
	}
	return value, err
}
