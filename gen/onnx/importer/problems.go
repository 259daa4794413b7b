package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kiln/gen/onnx/onnxpb"
)

// problems lists all that keeps a model from being imported.
type problems []problem

type problem struct{ op, name, cause string }

func (p *problems) add(op, name, cause string) { *p = append(*p, problem{op, name, cause}) }

// Error gives a line to each operator and cause, naming all of its nodes.
func (p problems) Error() string {
	var kinds []problem
	names := map[problem][]string{}
	for _, each := range p {
		kind := problem{op: each.op, cause: each.cause}
		if names[kind] == nil {
			kinds = append(kinds, kind)
		}
		names[kind] = append(names[kind], quote(each.name))
	}
	var text strings.Builder
	text.WriteString("kiln cannot import this model:")
	for _, kind := range kinds {
		fmt.Fprintf(&text, "\n  %s %s: %s", strings.Trim(quote(kind.op), `"`), strings.Join(slices.Compact(names[kind]), ", "), kind.cause)
	}
	return text.String()
}

// quote keeps a file's text from acting on the terminal.
func quote(text string) string { return strconv.Quote(text) }

// label identifies a node by its name, or else by its result's.
func label(n *onnxpb.Node) string {
	if n.Name == "" && len(n.Outputs) > 0 {
		return n.Outputs[0]
	}
	return n.Name
}
