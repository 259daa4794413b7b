package spec

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// Port is an input or an output, as callers see it.
type Port struct {
	Name string
	Type Type
	// Dims is the whole shape of a call's tensor, with Batch where the samples are.
	// Without Batch a call has one sample. If nil, it is Batch and then a sample's shape.
	Dims []int
}

// Batch stands for the number of samples in a port's Dims.
const Batch = -1

// Type is the type of a port's values. Inside a network whole numbers are held as float32.
type Type string

// The types.
const (
	Float32 Type = "float32"
	Int64   Type = "int64"
	Int32   Type = "int32"
	Int16   Type = "int16"
	Int8    Type = "int8"
	Uint16  Type = "uint16"
	Uint8   Type = "uint8"
	Bool    Type = "bool"
)

// Whole reports whether the values are whole numbers.
func (t Type) Whole() bool { return t != Float32 && t != "" }

// MaxWhole is the largest whole number up to which float32 holds them all.
const MaxWhole = 1 << 24

func (p Port) dimsOr(sample Shape) []int {
	if p.Dims != nil {
		return p.Dims
	}
	return append([]int{Batch}, sample...)
}

// InputSize returns the values of one sample: those of each input in turn, in the callers' order.
func (n *Network) InputSize() (size int) {
	for _, in := range n.Inputs {
		size += in.Shape.Size()
	}
	return size
}

// OutputSize returns the values of one sample's results: those of each output in turn.
func (n *Network) OutputSize() int { return SizeOf(n.Outputs) }

var dimSyntax = syntax[int]{
	schema: anyOf(schema{"const": "batch"}, size.schema),
	read: func(v value) (int, bool) {
		if v.isScalar("!!str") {
			return Batch, v.node.Value == "batch" || v.mismatch("a size, or the word batch")
		}
		return size.read(v)
	},
	write: func(n int) *yaml.Node {
		if n == Batch {
			return plainNode("batch")
		}
		return size.write(n)
	},
}

// dimsSyntax allows an empty list, which is the shape of a single number.
var dimsSyntax = syntax[[]int]{
	schema: schema{"type": "array", "items": dimSyntax.schema},
	read: func(v value) ([]int, bool) {
		if v.isList() && len(v.node.Content) == 0 {
			return []int{}, true
		}
		return listOf(dimSyntax).read(v)
	},
	write: listOf(dimSyntax).write,
}

var typeSyntax = oneOf(Float32, Int64, Int32, Int16, Int8, Uint16, Uint8, Bool)

func portOptions[T any](port func(*T) *Port, defaultType func(*T) Type) []option[T] {
	kind := fieldFrom("type", "the type of the values that callers exchange", typeSyntax, func(t *T) *Type { return &port(t).Type }, defaultType)
	kind.isDefault = func(t *T) bool { return port(t).Type == "" || port(t).Type == defaultType(t) }
	dims := field("dims", "the whole shape of a call's tensor, as in [2, batch, 128]", dimsSyntax, func(t *T) *[]int { return &port(t).Dims })
	dims.isDefault = func(t *T) bool { return port(t).Dims == nil }
	return []option[T]{kind, dims}
}

func (p Port) checkDims(sample Shape, at value) bool {
	sizes := Shape(slices.DeleteFunc(slices.Clone(p.Dims), func(n int) bool { return n == Batch }))
	switch {
	case p.Dims == nil:
	case len(sizes) < len(p.Dims)-1:
		return at.errorf("dims has batch more than once")
	case sizes.volume() != sample.volume():
		return at.errorf("dims gives a sample %.0f values, but its shape %v has %d", sizes.volume(), sample, sample.Size())
	}
	return true
}

// maxPorts bounds the inputs, and the outputs.
const maxPorts = 1000

// readPorts reads a map from names to ports.
func readPorts(v value, read func(name string, entry pair) bool) bool {
	pairs, ok := v.pairs()
	if ok && (len(pairs) == 0 || len(pairs) > maxPorts) {
		return v.errorf("%s has %d entries; give it from 1 to %d", v.label, len(pairs), maxPorts)
	}
	for _, entry := range pairs {
		name, named := text.read(entry.at)
		ok = named && read(name, entry) && ok
	}
	return ok
}
