package data

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Port is one of a network's inputs or outputs. A record is one sample's
// values at each input in turn, or at each output, all as float32.
type Port struct {
	Name   string `json:"name"`
	Type   Type   `json:"type"`
	Dims   []int  `json:"shape"`            // of a call's tensor; without Batch, a call has one sample
	Tokens int    `json:"tokens,omitempty"` // if not 0, the values are from 0 to Tokens-1
}

// Batch stands for the number of samples in a port's Dims.
const Batch = -1

// Type is the type of a port's values.
type Type string

// The types, by the spec's names, which are Go's.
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

// MaxWhole is the largest whole number up to which float32 holds them all.
const MaxWhole = 1 << 24

// Size returns the number of values that one sample has at the port.
func (p *Port) Size() int {
	before, after := p.Runs()
	return before * after
}

// Runs returns the products of the sizes before the batch's axis, and after it: in
// a tensor, a sample is that many runs of values, each that long.
func (p *Port) Runs() (before, after int) {
	before, after = 1, 1
	for _, n := range p.Dims {
		if n == Batch {
			before, after = after, 1
		} else {
			after *= n
		}
	}
	return before, after
}

// BatchAxis returns the axis along which the samples lie, or -1.
func (p *Port) BatchAxis() int { return slices.Index(p.Dims, Batch) }

// SampleShape returns the Dims without the batch.
func (p *Port) SampleShape() []int {
	return slices.DeleteFunc(append([]int{}, p.Dims...), func(n int) bool { return n == Batch })
}

// AppendShape appends the shape of a tensor of some samples.
func (p *Port) AppendShape(shape []int, samples int) []int {
	for _, n := range p.Dims {
		if n == Batch {
			n = samples
		}
		shape = append(shape, n)
	}
	return shape
}

// ShapeText writes the Dims as in "[batch, 3, 32, 32]".
func (p *Port) ShapeText() string {
	return strings.Replace(ShapeText(p.Dims), strconv.Itoa(Batch), "batch", 1)
}

// ShapeText writes a shape as in "[3, 32, 32]". It keeps no reference to it.
func ShapeText(shape []int) string {
	return strings.ReplaceAll(fmt.Sprint(slices.Clone(shape)), " ", ", ")
}

// Takes reports whether a tensor may have the shape.
func (p *Port) Takes(shape []int) bool {
	return slices.EqualFunc(p.Dims, shape, func(want, got int) bool { return got == want && want != Batch || want == Batch && got >= 0 })
}

// Range returns the least and the greatest value of a port of whole numbers.
func (p *Port) Range() (least, greatest int64) {
	least, greatest = -MaxWhole, MaxWhole
	switch p.Type {
	case Int16:
		least, greatest = math.MinInt16, math.MaxInt16
	case Int8:
		least, greatest = math.MinInt8, math.MaxInt8
	case Uint16:
		least, greatest = 0, math.MaxUint16
	case Uint8:
		least, greatest = 0, math.MaxUint8
	case Bool:
		least, greatest = 0, 1
	}
	if p.Tokens > 0 {
		return 0, min(greatest, int64(p.Tokens-1))
	}
	return least, greatest
}

// CheckValue refuses a value that the input does not take, at some index of its tensor.
func (p *Port) CheckValue(x float64, index int) error {
	if p.Type == Float32 {
		return nil
	}
	least, greatest := p.Range()
	if x >= float64(least) && x <= float64(greatest) && x == math.Trunc(x) {
		return nil
	}
	wanted := fmt.Sprintf("it takes whole numbers from %d to %d", least, greatest)
	switch {
	case p.Tokens > 0:
		wanted = fmt.Sprintf("its tokens are whole numbers from 0 to %d", greatest)
	case greatest == MaxWhole:
		wanted += ", which are those that float32 holds exactly"
	}
	return fmt.Errorf("input %q has %.15g at index %d, but %s", p.Name, x, index, wanted)
}

// RecordSize returns the number of values that one sample has at some ports.
func RecordSize(ports []Port) (size int) {
	for i := range ports {
		size += ports[i].Size()
	}
	return size
}

// Split yields each port's part of every record.
func Split(ports []Port, records []float32) iter.Seq2[*Port, []float32] {
	return func(yield func(*Port, []float32) bool) {
		for i, rest := 0, records; len(rest) > 0; i = (i + 1) % len(ports) {
			size := ports[i].Size()
			if !yield(&ports[i], rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// AllFloats reports whether no port has whole numbers.
func AllFloats(ports []Port) bool {
	return !slices.ContainsFunc(ports, func(p Port) bool { return p.Type != Float32 })
}
