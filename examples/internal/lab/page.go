package lab

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

const (
	page       = "README.md"
	openMark   = "<!-- results -->\n"
	closeMark  = "<!-- end of results -->"
	columnRule = "| --- "
)

// Table is a Markdown table.
type Table struct{ strings.Builder }

// NewTable starts a table. Bars separate the names of its columns.
func NewTable(header string) *Table {
	t := &Table{}
	t.Row("%s", header)
	t.WriteString(strings.Repeat(columnRule, strings.Count(header, "|")+1) + "|\n")
	return t
}

// Row adds a row. Bars separate its cells.
func (t *Table) Row(format string, args ...any) { fmt.Fprintf(&t.Builder, "| "+format+" |\n", args...) }

// Publish prints tables or paragraphs, and puts them between the marks in the experiment's page.
func Publish(parts ...any) {
	results := strings.Join(Map(parts, func(part any) string { return strings.TrimSpace(fmt.Sprint(part)) }), "\n\n")
	fmt.Println(results)
	Write(page, []byte(Must(replaceResults(string(Must(os.ReadFile(page))), results))))
}

func replaceResults(text, results string) (string, error) {
	before, rest, _ := strings.Cut(text, openMark)
	_, after, found := strings.Cut(rest, closeMark)
	if !found {
		return "", errors.New(page + " has no marks for the results")
	}
	return before + openMark + "\n" + results + "\n\n" + closeMark + after, nil
}
