package spec

import (
	"reflect"
	"slices"

	"gopkg.in/yaml.v3"
)

// option defines one key of a map that fills a T.
type option[T any] struct {
	key, doc string
	schema   schema
	required bool
	explicit bool // Format writes it even at its default

	read      func(*T, value) bool
	write     func(*T) *yaml.Node
	reset     func(*T) // to the default
	isDefault func(*T) bool
}

// field is an option kept at one place in a T, whose default is the zero value.
func field[T, V any](key, doc string, s syntax[V], at func(*T) *V) option[T] {
	return fieldFrom(key, doc, s, at, func(*T) (zero V) { return zero })
}

// fieldOr is a field with a default.
func fieldOr[T, V any](key, doc string, s syntax[V], at func(*T) *V, fallback V) option[T] {
	var shown any
	if s.write(fallback).Decode(&shown) == nil && shown != nil {
		if x, isNumber := shown.(float64); !isNumber || isFinite(x) { // JSON has no infinity
			s.schema = s.schema.with("default", shown)
		}
	}
	return fieldFrom(key, doc, s, at, func(*T) V { return fallback })
}

// fieldFrom is a field whose default follows from the options listed before it.
func fieldFrom[T, V any](key, doc string, s syntax[V], at func(*T) *V, fallback func(*T) V) option[T] {
	return option[T]{
		key: key, doc: doc, schema: s.schema,
		read: func(t *T, v value) bool {
			x, ok := s.read(v)
			if ok {
				*at(t) = x
			}
			return ok
		},
		write: func(t *T) *yaml.Node { return s.write(*at(t)) },
		reset: func(t *T) { *at(t) = fallback(t) },
		isDefault: func(t *T) bool {
			x := reflect.ValueOf(*at(t))
			return x.Kind() == reflect.Slice && x.Len() == 0 || reflect.DeepEqual(*at(t), fallback(t))
		},
	}
}

func (o option[T]) require() option[T] {
	o.required = true
	return o
}

func (o option[T]) alwaysWritten() option[T] {
	o.explicit = true
	return o
}

// within makes the options of a part into options of the whole.
func within[T, Part any](options []option[Part], part func(*T) *Part) []option[T] {
	whole := make([]option[T], len(options))
	for i, o := range options {
		whole[i] = option[T]{
			key: o.key, doc: o.doc, schema: o.schema, required: o.required, explicit: o.explicit,
			read:      func(t *T, v value) bool { return o.read(part(t), v) },
			write:     func(t *T) *yaml.Node { return o.write(part(t)) },
			reset:     func(t *T) { o.reset(part(t)) },
			isDefault: func(t *T) bool { return o.isDefault(part(t)) },
		}
	}
	return whole
}

// keys remembers where the options of a map were written, for checks that span several.
type keys struct {
	value
	given map[string]value // those that were read without fault
	// written also has those at fault, and those that an unknown key seems to mean.
	written map[string]bool
	ok      bool // all were, and none is unknown or missing
}

func (k keys) has(key string) bool {
	_, found := k.given[key]
	return found
}

// at returns the option's value, or the whole map if it was left out.
func (k keys) at(key string) value {
	if v, found := k.given[key]; found {
		return v
	}
	return k.value
}

// readOptions fills t from a map. An option that is absent or at fault gets its default.
func readOptions[T any](v value, options []option[T], t *T) keys {
	pairs, isMap := v.pairs()
	k := keys{value: v, given: map[string]value{}, written: map[string]bool{}, ok: isMap}
	values := map[string]value{}
	for _, entry := range pairs {
		values[entry.key], k.written[entry.key] = entry.value, true
	}
	v.parser.spend(v.node, len(options))
	names := make([]string, len(options))
	for i, o := range options {
		names[i] = o.key
	}
	for _, entry := range pairs {
		if !v.parser.stopped && !slices.Contains(names, entry.key) {
			k.written[nearest(entry.key, names)] = true
			k.ok = entry.at.errorf("unknown key %s in %s%s", quote(entry.key), v.label, hint(entry.key, names))
		}
	}
	for _, o := range options {
		o.reset(t)
		if given, found := values[o.key]; found {
			if given = given.substitute(); o.read(t, given) {
				k.given[o.key] = given
			} else {
				k.ok = false
			}
		} else if o.required && isMap && !k.written[o.key] {
			k.ok = v.errorf("%s needs %s (%s)", v.label, o.key, o.doc)
		}
	}
	return k
}

// writeOptions returns the map of the options that differ from their defaults.
func writeOptions[T any](options []option[T], t *T) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, o := range options {
		if o.required || o.explicit || !o.isDefault(t) {
			node.Content = append(node.Content, plainNode(o.key), o.write(t))
		}
	}
	return node
}

// section is a map of options. check, if not nil, looks at them together once each is sound.
func section[T any](options []option[T], check func(*T, keys)) syntax[T] {
	return syntax[T]{
		schema: objectSchema(options),
		read: func(v value) (t T, ok bool) {
			before := v.parser.faults
			if k := readOptions(v, options, &t); !k.ok {
				return t, false
			} else if check != nil {
				check(&t, k)
			}
			return t, v.parser.faults == before
		},
		write: func(t T) *yaml.Node { return writeOptions(options, &t) },
	}
}

// variant is a word that may take options, such as an activation.
type variant[T any] struct {
	word, doc string
	options   []option[T]
	check     func(*T, keys)
}

// variants is one of several words, bare or with its options. name is where T keeps the word.
func variants[T any](example string, name func(*T) *string, all []variant[T]) syntax[T] {
	var words []string
	var forms []form
	sections := map[string]syntax[T]{}
	for _, each := range all {
		words = append(words, each.word)
		sections[each.word] = section(each.options, each.check)
		forms = append(forms, form{each.word, each.doc, sections[each.word].schema})
	}
	known := oneOf(words...)
	return syntax[T]{
		schema: taggedSchema(forms, false),
		read: func(v value) (t T, ok bool) {
			word, options, ok := v.tagged(example)
			if !ok {
				return t, false
			}
			word.label = v.label
			if _, ok = known.read(word); ok {
				t, ok = sections[word.node.Value].read(options)
				*name(&t) = word.node.Value
			}
			return t, ok
		},
		write: func(t T) *yaml.Node {
			if s, found := sections[*name(&t)]; found {
				return taggedNode(*name(&t), s.write(t))
			}
			return textNode(*name(&t))
		},
	}
}
