// Package summary describes a checked network as a table.
package summary

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"kiln/spec"
)

// Table lists each layer's shape, parameters and operations for one sample, and their totals.
func Table(net *spec.Network) string {
	rows := [][]string{{"layer", "kind", "from", "shape", "parameters", "operations"}}
	for _, in := range net.Inputs {
		rows = append(rows, []string{in.Name, "", "", in.Shape.String(), "", ""})
	}
	previous := net.Input().Layer
	parameters, frozen, operations := 0, 0, 0
	for _, l := range net.Layers {
		rows = append(rows, []string{l.Name, describe(l), sources(l, previous), l.Shape.String(), Count(l.ParameterCount()), Count(l.Operations())})
		previous, parameters, operations = l, parameters+l.ParameterCount(), operations+l.Operations()
		if l.Frozen {
			frozen += l.ParameterCount()
		}
	}
	rows = append(rows, []string{"total", "", "", "", Count(parameters), Count(operations)})
	text := net.Name + "\n\n" + Align(rows, 4)
	if frozen > 0 {
		text += fmt.Sprintf("\n%s parameters are frozen, and %s are trained.\n", Count(frozen), Count(parameters-frozen))
	}
	return text
}

func describe(l *spec.Layer) string {
	text := l.Word()
	if l.Kind == spec.Conv || l.Kind == spec.MaxPool || l.Kind == spec.AvgPool {
		var kernel []string
		for _, axis := range l.Window[3-len(l.Shape):] {
			kernel = append(kernel, strconv.Itoa(axis.Kernel))
		}
		text += " " + strings.Join(kernel, "x")
	}
	if l.Kind != spec.Identity && l.Activation.Name != "" {
		text += ", " + l.Activation.Name
	}
	if l.Frozen {
		text += ", frozen"
	}
	return text
}

// sources names what a layer reads, unless that is just the layer before.
func sources(l, previous *spec.Layer) string {
	if slices.Equal(l.From, []*spec.Layer{previous}) {
		return ""
	}
	names := make([]string, len(l.From))
	for i, from := range l.From {
		names[i] = from.Name
	}
	return strings.Join(names, ", ")
}

// Count writes a number with commas between its thousands.
func Count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}

// Align lays out rows under a heading, with the first few columns to the left and the
// rest to the right, as text/tabwriter cannot. A column with only a heading is left out.
func Align(rows [][]string, left int) string {
	lines := make([]string, len(rows))
	for column := range rows[0] {
		width := 0
		for _, row := range rows[1:] {
			width = max(width, utf8.RuneCountInString(row[column]))
		}
		if width == 0 {
			continue
		}
		if width = max(width, len(rows[0][column])); column < left {
			width = -width
		}
		for i, row := range rows {
			lines[i] += fmt.Sprintf("%*s  ", width, row[column])
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n") + "\n"
}
