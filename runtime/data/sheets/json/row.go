package json

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"kiln/runtime/data/sheets"
)

// table writes JSON values as cells.
type table struct{ *sheets.Writer }

// shape is what the rows of a sheet are, which the first decides.
type shape string

const (
	unknown shape = ""
	objects shape = "an object"
	lists   shape = "a list"
)

func (t table) row(value gjson.Result, rows *shape) {
	own := objects
	switch {
	case value.IsArray():
		own = lists
	case !value.IsObject():
		t.Fail(fmt.Errorf("a row is an object or a list, but this is %.40s", strings.TrimSpace(value.Raw)))
		return
	}
	if *rows == unknown {
		*rows = own
	}
	switch {
	case own != *rows:
		t.Fail(fmt.Errorf("the row is %s, but the first is %s", own, *rows))
	case own == objects:
		t.members("", value, 0)
	default:
		t.positions(value.Array())
	}
}

func (t table) positions(values []gjson.Result) {
	for column, value := range values {
		t.Add(column, cellOf(value))
	}
	t.Span(len(values))
}

func (t table) members(prefix string, object gjson.Result, depth int) {
	object.ForEach(func(key, value gjson.Result) bool {
		t.value(prefix+key.Str, value, depth)
		return true
	})
}

// value gives the members of an object, and the numbers of a list, a column each.
func (t table) value(name string, value gjson.Result, depth int) {
	const deepest = 16
	switch {
	case depth > deepest:
		t.Fail(errors.New("the row's objects are nested too deeply"))
	case value.IsObject():
		t.members(name+".", value, depth+1)
	case value.IsArray() && !strings.ContainsAny(value.Raw, `"{`) && strings.ContainsAny(value.Raw, "0123456789"):
		index := 0
		for number := range strings.FieldsFuncSeq(value.Raw, func(r rune) bool { return r <= ' ' || r == ',' || r == '[' || r == ']' }) {
			t.Add(t.Column(sheets.Element(name, index)), cellOf(gjson.Parse(number)))
			index++
		}
	default:
		t.Add(t.Column(name), cellOf(value))
		if value.Type == gjson.Null {
			t.missingParts(name)
		}
	}
}

// missingParts lets one null stand for every expected column of an object.
func (t table) missingParts(name string) {
	for _, expected := range t.Names {
		if len(expected) > len(name) && expected[len(name)] == '.' && strings.HasPrefix(expected, name) {
			t.Column(expected)
		}
	}
}

// compact spells a value without the spaces that depend on who wrote it.
func compact(value gjson.Result) string { return value.Get("@ugly").Raw }

func cellOf(value gjson.Result) sheets.Cell {
	switch {
	case value.Type == gjson.Number && strings.ContainsAny(value.Raw, ".eE"):
		return sheets.Number(value.Num, 64)
	case value.Type == gjson.Number: // an identifier may have more digits than a float
		return sheets.Digits(value.Raw)
	case value.IsObject():
		return sheets.Text(compact(value))
	case value.IsArray():
		var texts []string
		for _, element := range value.Array() {
			if element.Type == gjson.JSON {
				texts = append(texts, compact(element))
			} else {
				texts = append(texts, cellOf(element).Text)
			}
		}
		return sheets.Joined(texts)
	}
	return sheets.Text(value.String())
}
