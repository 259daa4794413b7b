package emit

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

// literal writes plain data as Go source, leaving out fields that are zero.
func literal(value any) string { return literalOf(reflect.ValueOf(value), true) }

func literalOf(v reflect.Value, typed bool) string {
	var parts []string
	switch v.Kind() {
	case reflect.Pointer:
		return "new(" + literalOf(v.Elem(), true) + ")"
	case reflect.Float32, reflect.Float64:
		return floatLiteral(v)
	case reflect.Uint64:
		return fmt.Sprint(v)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !value.IsZero() {
				parts = append(parts, field.Name+": "+literalOf(value, true))
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			parts = append(parts, literalOf(v.Index(i), false))
		}
	default:
		return fmt.Sprintf("%#v", v)
	}
	body := strings.Join(parts, ", ")
	if len(body) > lineWidth {
		body = "\n" + wrap(parts, v.Kind() == reflect.Struct)
	}
	if typed {
		return v.Type().String() + "{" + body + "}"
	}
	return "{" + body + "}"
}

const lineWidth = 80

// wrap fills lines with parts, or gives each a line of its own.
func wrap(parts []string, apart bool) string {
	var text strings.Builder
	width := 0
	for _, part := range parts {
		if width > 0 && (apart || width+len(part) > lineWidth) {
			text.WriteByte('\n')
			width = 0
		}
		text.WriteString(part + ",")
		width += len(part) + 2
	}
	return text.String() + "\n"
}

// floatLiteral spells what is not finite as a division at run time, which needs no import.
func floatLiteral(v reflect.Value) string {
	switch x := v.Float(); {
	case math.IsNaN(x):
		return fmt.Sprintf("0 / *new(%s)", v.Type())
	case math.IsInf(x, 0):
		return fmt.Sprintf("%g / *new(%s)", math.Copysign(1, x), v.Type())
	}
	return fmt.Sprint(v)
}
