package app

import (
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// plain quotes a name that would break a line of output, or steer a terminal.
func plain(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(name)
	}
	return name
}

// table prints rows in aligned columns.
func (s *session) table(flags uint, rows [][]string) {
	columns := tabwriter.NewWriter(s.stdout, 0, 0, 2, ' ', flags)
	for _, row := range rows {
		line := strings.Join(row, "\t")
		if flags&tabwriter.AlignRight != 0 {
			line += "\t" // only a cell that ends in a tab is aligned
		}
		_, _ = columns.Write([]byte(line + "\n"))
	}
	_ = columns.Flush()
}
