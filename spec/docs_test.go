package spec

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// TestTheManualHasEveryWord looks for a table's row that begins with the word, and names its options.
func TestTheManualHasEveryWord(t *testing.T) {
	manual, err := os.ReadFile("../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	expect := func(word string, keys ...string) {
		t.Helper()
		for line := range strings.Lines(string(manual)) {
			cells := strings.Split(line, "|")
			lacks := func(key string) bool { return !strings.Contains(line, "`"+key+"`") }
			if len(cells) > 2 && strings.Contains(cells[1], "`"+word+"`") && !slices.ContainsFunc(keys, lacks) {
				return
			}
		}
		t.Errorf("docs/language.md has no row for %s %v", word, keys)
	}
	for _, def := range definitions {
		expect(def.word(), keysOf(def.options)...)
	}
	for _, key := range slices.Concat(keysOf(fileOptions), keysOf(withCommonOptions(nil)), keysOf(outputOptions), keysOf(trainOptions)) {
		expect(key)
	}
	for key := range inputSyntax.schema["properties"].(schema) {
		expect(key)
	}
}

func keysOf[T any](options []option[T]) (keys []string) {
	for _, o := range options {
		keys = append(keys, o.key)
	}
	return keys
}
