package spec

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// document returns the file's one YAML document, or nil after reporting why it cannot.
func (p *parser) document(src []byte) *yaml.Node {
	start := &yaml.Node{Line: 1, Column: 1}
	if len(src) > maxFileBytes {
		p.errorf(start, "the file is larger than %d MiB, the limit for a spec; is it the right file?", maxFileBytes>>20)
		return nil
	}
	documents, err := decode(src)
	switch {
	case err != nil:
		p.errorf(locate(src, err), "invalid YAML: %s", explain(err))
	case len(documents) == 0:
		p.errorf(start, "the spec is empty; it needs input and layers")
	case len(documents) > 1:
		p.errorf(documents[1], "a second YAML document starts here; a spec is one document, so remove the ---")
	case p.expandedSize(documents[0], map[*yaml.Node]int{}) <= maxNodes:
		return documents[0]
	}
	return nil
}

// decode returns the documents that are not empty.
func decode(src []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(src)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			documents = append(documents, root)
		}
	}
}

// expandedSize counts the values under node as if aliases were copies. It reports the
// place where they pass the limit, as an alias that contains itself does at once.
func (p *parser) expandedSize(node *yaml.Node, anchors map[*yaml.Node]int) int {
	if node.Kind == yaml.AliasNode {
		if size, complete := anchors[node.Alias]; complete {
			return size
		}
		return maxNodes + 1
	}
	size := 1
	for _, child := range node.Content {
		if size += p.expandedSize(child, anchors); size > maxNodes {
			if len(p.errors) == 0 {
				p.errorf(child, "aliases expand to more than %d values here; does one contain itself, or many others?", maxNodes)
			}
			return size
		}
	}
	if node.Anchor != "" {
		anchors[node] = size
	}
	return size
}

var yamlPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// locate finds a syntax error. The library names the line where the enclosing map began,
// or none, so look for the shortest start of the file that fails in the same way.
func locate(src []byte, err error) *yaml.Node {
	const searchable = 64 << 10
	lines := bytes.SplitAfter(src, []byte("\n"))
	index := 0
	if strings.Contains(err.Error(), "UTF-8") {
		index = max(0, slices.IndexFunc(lines, func(line []byte) bool { return !utf8.Valid(line) }))
	} else if len(src) <= searchable {
		index = sort.Search(len(lines)-1, func(i int) bool {
			_, partial := decode(bytes.Join(lines[:i+1], nil))
			return partial != nil && partial.Error() == err.Error()
		})
	} else if match := yamlPrefix.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1]) // zero if it names none
		index = min(max(line-1, 0), len(lines)-1)
	}
	indent := len(lines[index]) - len(bytes.TrimLeft(lines[index], " "))
	return &yaml.Node{Line: index + 1, Column: indent + 1}
}

func explain(err error) string {
	cause := yamlPrefix.ReplaceAllString(err.Error(), "")
	switch {
	case strings.Contains(cause, "cannot start any token"), strings.Contains(cause, "tab character"):
		return cause + "; indent with spaces, not tabs, and quote text that starts with a symbol"
	case strings.Contains(cause, "expected ','"):
		return cause + "; is a comma or a closing bracket missing?"
	case strings.Contains(cause, "expected key"), strings.Contains(cause, "expected '-'"), strings.Contains(cause, "not allowed in this context"):
		return cause + "; check the indentation and the colons"
	case strings.Contains(cause, "UTF-8"), strings.Contains(cause, "control characters"):
		return cause + "; a spec is UTF-8 text"
	}
	return cause
}
