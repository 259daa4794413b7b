package spec

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// syntax says how a V is written: the parser, Format and Schema all follow it.
type syntax[V any] struct {
	schema schema
	read   func(value) (V, bool) // reports what is wrong before it returns false
	write  func(V) *yaml.Node
}

var leadingZeros = regexp.MustCompile(`^([-+]?)0[0_]*([0-9][0-9_]*)$`)

// withoutLeadingZeros makes 010 ten, as in YAML 1.2. The library and Go would read it as octal.
func withoutLeadingZeros(digits string) string { return leadingZeros.ReplaceAllString(digits, "$1$2") }

func decimal(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.ScalarNode && node.ShortTag() != "!!str" && leadingZeros.MatchString(node.Value) {
		return plainNode(withoutLeadingZeros(node.Value))
	}
	return node
}

// integer is a whole number from least to most.
func integer[V int | uint64](least, most V) syntax[V] {
	wanted := fmt.Sprintf("a whole number from %d to %d", least, most)
	return syntax[V]{
		schema: schema{"type": "integer", "minimum": least, "maximum": most},
		read: func(v value) (n V, ok bool) {
			if node := decimal(v.node); node.ShortTag() != "!!int" || node.Decode(&n) != nil || n < least || n > most {
				return 0, v.mismatch(wanted)
			}
			return n, true
		},
		write: func(n V) *yaml.Node { return plainNode(fmt.Sprint(n)) },
	}
}

// number is any number that allowed accepts. bounds tells editors the same.
func number(wanted string, bounds schema, allowed func(float64) bool) syntax[float64] {
	return syntax[float64]{
		schema: bounds.with("type", "number"),
		read: func(v value) (x float64, ok bool) {
			if !v.isScalar("!!int") && !v.isScalar("!!float") || decimal(v.node).Decode(&x) != nil || !allowed(x) {
				return 0, v.mismatch(wanted)
			}
			if !math.IsInf(x, 0) && math.Abs(x) > math.MaxFloat32 || x != 0 && float32(x) == 0 {
				return 0, v.errorf("%s is %g, which is outside the range of float32", v.label, x)
			}
			return x, true
		},
		write: numberNode,
	}
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

var (
	finite      = number("a finite number", nil, isFinite)
	unbounded   = number("a number", nil, func(x float64) bool { return !math.IsNaN(x) })
	positive    = number("a number above 0", schema{"exclusiveMinimum": 0}, func(x float64) bool { return isFinite(x) && x > 0 })
	nonNegative = number("a number, 0 or more", schema{"minimum": 0}, func(x float64) bool { return isFinite(x) && x >= 0 })
	proportion  = number("a number from 0 to 1", schema{"minimum": 0, "maximum": 1}, func(x float64) bool { return x >= 0 && x <= 1 })
	belowOne    = number("a number from 0 up to, but not including, 1", schema{"minimum": 0, "exclusiveMaximum": 1},
		func(x float64) bool { return x >= 0 && x < 1 })
)

var boolean = syntax[bool]{
	schema: schema{"type": "boolean"},
	read: func(v value) (b, ok bool) {
		// The library takes yes and no for booleans, as YAML 1.1 does, but also when quoted.
		if !v.isText() || v.node.Style != 0 || v.node.Decode(&b) != nil {
			return false, v.mismatch("true or false")
		}
		return b, true
	},
	write: func(b bool) *yaml.Node { return plainNode(fmt.Sprint(b)) },
}

// text is a name. One that looks like a number, such as a class 7, is taken as written.
var text = syntax[string]{
	schema: schema{"type": []string{"string", "number", "boolean"}, "minLength": 1},
	read: func(v value) (string, bool) {
		switch s := v.node.Value; {
		case !v.isText() || s == "":
			return "", v.mismatch("some text")
		case len(s) > maxText:
			return "", v.errorf("%s is %d bytes long; the limit is %d", v.label, len(s), maxText)
		case strings.ContainsFunc(s, unicode.IsControl):
			return "", v.mismatch("printable text on one line")
		default:
			return s, true
		}
	},
	write: textNode,
}

// oneOf is one of a few words.
func oneOf[V ~string](choices ...V) syntax[V] {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return syntax[V]{
		schema: schema{"enum": words},
		read: func(v value) (V, bool) {
			if !v.isText() {
				return "", v.mismatch("one of " + strings.Join(words, ", "))
			}
			if !slices.Contains(words, v.node.Value) {
				return "", v.errorf("unknown %s %s%s", v.label, quote(v.node.Value), hint(v.node.Value, words))
			}
			return V(v.node.Value), true
		},
		write: func(word V) *yaml.Node { return textNode(string(word)) },
	}
}

// either is a boolean written as one of two words.
func either(off, on string) syntax[bool] {
	return convert(oneOf(off, on), func(word string) bool { return word == on },
		func(b bool) string { return map[bool]string{false: off, true: on}[b] })
}

// convert keeps in a V what is written as a W.
func convert[V, W any](written syntax[W], from func(W) V, to func(V) W) syntax[V] {
	return syntax[V]{
		schema: written.schema,
		read: func(v value) (result V, ok bool) {
			if w, ok := written.read(v); ok {
				return from(w), true
			}
			return result, false
		},
		write: func(x V) *yaml.Node { return written.write(to(x)) },
	}
}

// pointer is a V that is nil if left out.
func pointer[V any](of syntax[V]) syntax[*V] {
	return convert(of, func(x V) *V { return &x }, func(x *V) V { return *x })
}

// listOf is a list that is not empty.
func listOf[V any](item syntax[V]) syntax[[]V] {
	return syntax[[]V]{
		schema: schema{"type": "array", "items": item.schema, "minItems": 1},
		read: func(v value) ([]V, bool) {
			items, ok := v.items()
			if ok && len(items) == 0 {
				return nil, v.errorf("%s is an empty list; give it at least one entry", v.label)
			}
			list := make([]V, len(items))
			for i := range items {
				var good bool
				list[i], good = item.read(items[i])
				ok = ok && good
			}
			return list, ok
		},
		write: func(list []V) *yaml.Node {
			node := &yaml.Node{Kind: yaml.SequenceNode}
			for _, x := range list {
				node.Content = append(node.Content, item.write(x))
			}
			return node
		},
	}
}

// oneOrList is a list, or a single value that stands for all of its entries.
func oneOrList[V comparable](item syntax[V]) syntax[[]V] {
	list := listOf(item)
	return syntax[[]V]{
		schema: anyOf(item.schema, list.schema),
		read: func(v value) ([]V, bool) {
			if v.isList() {
				return list.read(v)
			}
			x, ok := item.read(v)
			return []V{x}, ok
		},
		write: func(all []V) *yaml.Node {
			if node := item.write(all[0]); node.Kind == yaml.ScalarNode && allEqual(all, all[0]) {
				return node
			}
			return list.write(all)
		},
	}
}

func allEqual[V comparable](all []V, to V) bool {
	return !slices.ContainsFunc(all, func(x V) bool { return x != to })
}
