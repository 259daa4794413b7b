package emit

import (
	"fmt"
	"go/token"
	"strings"
	"unicode"

	"kiln/runtime/data"
)

// field is a table's column as a field of the generated Row.
type field struct {
	Name     string
	Column   string
	Category bool
}

func fields(table *data.Table) []field {
	var all []field
	taken := map[string]bool{}
	for _, column := range table.Columns {
		base := exported(column.Name)
		name := base
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		taken[name] = true
		all = append(all, field{name, column.Name, column.Kind == data.Category})
	}
	return all
}

// exported turns "bill length (mm)" into BillLengthMm.
func exported(text string) string {
	var name strings.Builder
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		name.WriteString(string(letters))
	}
	if !token.IsExported(name.String()) {
		return "Column" + name.String()
	}
	return name.String()
}
