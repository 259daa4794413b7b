package spec

import (
	"encoding/json"
	"maps"
)

// schema is a fragment of JSON Schema.
type schema map[string]any

// with returns a copy that has one more keyword.
func (s schema) with(keyword string, x any) schema {
	extended := schema{}
	maps.Copy(extended, s)
	extended[keyword] = x
	return extended
}

func anyOf(choices ...schema) schema { return schema{"anyOf": choices} }

func reference(name string) schema { return schema{"$ref": "#/definitions/" + name} }

// Schema returns a JSON Schema for editors. It knows each key and its type, but not shapes.
func Schema() []byte {
	var words []string
	for _, def := range definitions {
		words = append(words, def.word())
	}
	builtIn := anyOf(schema{"enum": words}, schema{"type": "object", "propertyNames": schema{"enum": words}})
	root := objectSchema(fileOptions)
	maps.Copy(root, schema{
		"oneOf":   []schema{{"required": []string{"input"}}, {"required": []string{"inputs"}}},
		"$schema": "http://json-schema.org/draft-07/schema#",
		"title":   "kiln network",
		"definitions": schema{
			"activation": activationSyntax.schema,
			"perSize":    schema{"type": "object", "required": []string{perSizeKey}, "maxProperties": 1, "additionalProperties": schema{"type": "array"}},
			"layer":      layerSchema(func(s schema) schema { return s }),
			"blockLayer": layerSchema(func(s schema) schema { return anyOf(s, reference("computed")) }),
			"computed": anyOf(schema{"type": "string", "pattern": `\$`},
				schema{"type": "array", "contains": reference("computed")},
				schema{"type": "object", "not": schema{"additionalProperties": schema{"not": reference("computed")}}}),
		},
		// Any word may be the name of a block, unless there are no blocks.
		"if":   schema{"required": []string{"blocks"}},
		"else": schema{"properties": schema{"layers": schema{"items": builtIn}}},
	})
	out, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		panic(err) // it holds only maps, lists, text and finite numbers
	}
	return append(out, '\n')
}

func objectSchema[T any](options []option[T]) schema {
	properties := schema{}
	var required []string
	for _, o := range options {
		properties[o.key] = anyOf(o.schema, reference("perSize")).with("description", o.doc)
		if o.required {
			required = append(required, o.key)
		}
	}
	object := schema{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
	if required != nil {
		object["type"], object["required"] = "object", required
	}
	return object
}

// form is a word and the schema of its options.
type form struct {
	word, doc string
	options   schema
}

// taggedSchema describes a bare word, or a map of one word to its options. If open, other words pass too.
func taggedSchema(forms []form, open bool) schema {
	var bare, all []string
	properties := schema{}
	for _, f := range forms {
		properties[f.word], all = f.options.with("description", f.doc), append(all, f.word)
		if f.options["required"] == nil {
			bare = append(bare, f.word)
		}
	}
	choices := []schema{
		{"enum": bare},
		{"type": "object", "properties": properties, "additionalProperties": open, "minProperties": 1, "maxProperties": 1},
	}
	if open {
		choices = append(choices, schema{"type": "string", "not": schema{"enum": all}})
	}
	return anyOf(choices...)
}

// layerSchema describes an entry of a layers list, passing each option's schema through widen.
func layerSchema(widen func(schema) schema) schema {
	forms := make([]form, len(definitions))
	for i, def := range definitions {
		options := withCommonOptions(def.options)
		for j := range options {
			options[j].schema = widen(options[j].schema)
		}
		forms[i] = form{def.word(), def.doc, objectSchema(options)}
	}
	return taggedSchema(forms, true)
}

func layerListSchema(entry string) schema {
	return schema{"type": "array", "items": reference(entry)}
}

func blocksSchema() schema {
	return schema{"type": "object", "additionalProperties": objectSchema(blockOptions)}
}
