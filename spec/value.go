package spec

import (
	"fmt"

	"gopkg.in/yaml.v3"
)

// value is a YAML node, with what is needed to read it and to complain about it.
type value struct {
	node   *yaml.Node
	label  string     // what messages call it
	scope  *scope     // where it was written
	via    *yaml.Node // the $parameter that stood for it, if one did
	parser *parser
}

// errorf reports a fault at the value. It returns false, for readers to pass on.
func (v value) errorf(format string, args ...any) bool {
	var notes []string
	if v.via != nil {
		notes = append(notes, fmt.Sprintf("%s: passed as %s", v.parser.position(v.via), v.via.Value))
	}
	v.parser.report(v.node, fmt.Sprintf(format, args...), notes)
	return false
}

// mismatch reports that the value is not what was wanted.
func (v value) mismatch(wanted string) bool {
	found := v.node.Value
	switch {
	case v.node == unknown:
		return false
	case v.isList():
		found = "a list"
	case v.isMap():
		found = "a map"
	case v.isNull():
		found = "empty"
	case v.node.ShortTag() == "!!str" || len(found) > 60:
		found = quote(found)
	}
	return v.errorf("%s must be %s, not %s", v.label, wanted, found)
}

// unknown stands for a value that could not be worked out, for a reason already reported.
var unknown = &yaml.Node{Kind: yaml.DocumentNode, Tag: "!unknown"}

func (v value) isList() bool { return v.node.Kind == yaml.SequenceNode }
func (v value) isMap() bool  { return v.node.Kind == yaml.MappingNode }
func (v value) isNull() bool { return v.isScalar("!!null") }
func (v value) isText() bool { return v.node.Kind == yaml.ScalarNode && !v.isNull() }

func (v value) isScalar(tag string) bool {
	return v.node.Kind == yaml.ScalarNode && v.node.ShortTag() == tag
}

// child wraps a node found under v, looking through an alias and per_size.
func (v value) child(node *yaml.Node, label string) value {
	v.node, v.label = v.parser.choose(node), label
	if !v.parser.spend(v.node, 1) {
		v.node = unknown
	}
	return v
}

// items returns the elements of a list.
func (v value) items() ([]value, bool) {
	if !v.isList() {
		return nil, v.mismatch("a list")
	}
	items := make([]value, len(v.node.Content))
	label := "each of " + v.label
	for i, node := range v.node.Content {
		if items[i] = v.child(node, label); v.parser.stopped {
			return nil, false
		}
		items[i] = items[i].substitute()
	}
	return items, true
}

// pair is one entry of a map. Its value is as written: parameters are not yet substituted.
type pair struct {
	key   string
	at    value // the key itself
	value value
}

// pairs returns the entries of a map, with those of merge keys. Nothing at all is an empty map.
func (v value) pairs() ([]pair, bool) {
	if v.isNull() {
		return nil, true
	}
	if !v.isMap() {
		return nil, v.mismatch("a map of keys to values")
	}
	var pairs, merged []pair
	lines := map[string]int{}
	for i := 0; i < len(v.node.Content) && !v.parser.stopped; i += 2 {
		key := v.child(v.node.Content[i], "a key of "+v.label)
		name := key.node.Value
		entry := pair{name, key, v.child(v.node.Content[i+1], name)}
		switch line, seen := lines[name]; {
		case key.node.Kind != yaml.ScalarNode:
			key.mismatch("a word")
		case seen:
			key.errorf("duplicate key %s, first given on line %d; remove one", quote(name), line)
		case key.isScalar("!!merge"):
			lines[name], merged = key.node.Line, entry.value.merged()
		default:
			lines[name], pairs = key.node.Line, append(pairs, entry)
		}
	}
	for _, entry := range merged {
		if _, overridden := lines[entry.key]; !overridden {
			lines[entry.key], pairs = entry.at.node.Line, append(pairs, entry)
		}
	}
	return pairs, !v.parser.stopped
}

// merged returns the entries that a merge key brings in, from a map or a list of maps.
func (v value) merged() []pair {
	sources := []value{v}
	if v.isList() {
		sources, _ = v.items()
	}
	var all []pair
	for _, source := range sources {
		pairs, _ := source.pairs()
		if !v.parser.spend(v.node, len(pairs)) {
			return nil
		}
		all = append(all, pairs...)
	}
	return all
}

// tagged reads a bare word, or a map of one word to its options.
func (v value) tagged(example string) (word, options value, ok bool) {
	if v.isText() {
		options = v
		options.label = v.node.Value
		options.node = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: v.node.Line, Column: v.node.Column}
		return v, options, true
	}
	if !v.isMap() || len(v.node.Content) == 0 {
		return v, v, v.mismatch("a word, or a word with options such as " + example)
	}
	pairs, _ := v.pairs()
	if len(pairs) == 0 {
		return v, v, v.mismatch("a word with options such as " + example)
	}
	if len(pairs) > 1 {
		return v, v, pairs[1].at.errorf("%s stands beside %s; indent options further, or write them in braces as in %s",
			quote(pairs[1].key), quote(pairs[0].key), example)
	}
	return pairs[0].at, pairs[0].value.substitute(), true
}
