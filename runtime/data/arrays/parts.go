package arrays

import (
	"slices"
	"strings"

	"kiln/runtime/data"
)

// validationWords mark arrays that serve as the test part if the file has no other.
var validationWords = []string{"val", "valid", "validation"}

// testWord returns the word that marks the arrays of the test part.
func (z *npz) testWord() string {
	hasTest := slices.ContainsFunc(z.list(), func(name string) bool { return isMarked(name, string(data.Test)) })
	if i := slices.IndexFunc(validationWords, z.hasTargets); i >= 0 && !hasTest {
		return validationWords[i]
	}
	return string(data.Test)
}

func (z *npz) hasTargets(word string) bool {
	return z.find("y_"+word) != nil || z.find("target_"+word) != nil || z.find(word+"_labels") != nil
}

// pairNames lists what a part's inputs and targets may be called.
func (z *npz) pairNames(part data.Part) [][2]string {
	if part == data.Training {
		return [][2]string{{"x", "y"}, {"x_train", "y_train"}, {"train_images", "train_labels"}, {"arr_0", "arr_1"}}
	}
	word := z.testWord()
	return [][2]string{{"x_" + word, "y_" + word}, {word + "_images", word + "_labels"}}
}

// endings lists what may follow the name of a port in a part.
func (z *npz) endings(part data.Part) []string {
	if part == data.Training {
		return []string{"", "_train"}
	}
	return []string{"_" + z.testWord()}
}

// outside returns a test of whether an array's name puts it in another part.
func (z *npz) outside(part data.Part) func(name string) bool {
	if part == data.Test {
		word := z.testWord()
		return func(name string) bool { return !isMarked(name, word) }
	}
	words := []string{string(data.Test)}
	for _, word := range validationWords {
		if z.hasTargets(word) {
			words = append(words, word)
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return isMarked(name, word) })
	}
}

// isMarked reports whether a name starts or ends with a part's word. In valid_lens that word is no part's.
func isMarked(name, word string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "_"+word) || strings.HasPrefix(name, word+"_") && !lengthsName().MatchString(name)
}

// withoutPart returns an array's name without what says which part it is of.
func withoutPart(name string) string {
	name = strings.ToLower(name)
	for _, word := range append([]string{string(data.Training), string(data.Test)}, validationWords...) {
		name = strings.TrimPrefix(strings.TrimSuffix(name, "_"+word), word+"_")
	}
	return name
}
