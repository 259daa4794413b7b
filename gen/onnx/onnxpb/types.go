package onnxpb

import "kiln/spec"

var wholeTypes = map[Element]spec.Type{
	Element_INT64: spec.Int64, Element_INT32: spec.Int32, Element_INT16: spec.Int16, Element_INT8: spec.Int8,
	Element_UINT16: spec.Uint16, Element_UINT8: spec.Uint8, Element_BOOL: spec.Bool,
}

// IsFloat reports whether e is a floating-point type.
func (e Element) IsFloat() bool {
	return e == Element_FLOAT || e == Element_DOUBLE || e == Element_FLOAT16 || e == Element_BFLOAT16
}

// PortType returns the type that a port of such values has, or "" if there is none.
func (e Element) PortType() spec.Type {
	if e.IsFloat() {
		return spec.Float32
	}
	return wholeTypes[e]
}

// ElementOf is the reverse of PortType.
func ElementOf(t spec.Type) Element {
	for element, each := range wholeTypes {
		if each == t {
			return element
		}
	}
	return Element_FLOAT
}
