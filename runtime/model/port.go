package model

import (
	"fmt"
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

// maxWhole is the largest whole number up to which float32 holds them all.
const maxWhole = 1 << 24

// Size returns the number of values that one sample has at the port.
func (p *Port) Size() int {
	before, after := p.split()
	return before * after
}

// split returns the products of the sizes before the batch's axis, and after it.
func (p *Port) split() (before, after int) {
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
	return strings.Replace(shapeText(p.Dims), strconv.Itoa(Batch), "batch", 1)
}

func shapeText(shape []int) string { return strings.ReplaceAll(fmt.Sprint(shape), " ", ", ") }

// takes reports whether a tensor may have the shape.
func (p *Port) takes(shape []int) bool {
	return slices.EqualFunc(p.Dims, shape, func(want, got int) bool { return got == want && want != Batch || want == Batch && got >= 0 })
}

// Range returns the least and the greatest value of a port of whole numbers.
func (p *Port) Range() (least, greatest int64) {
	least, greatest = -maxWhole, maxWhole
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

// checkInput refuses a value that is not one of the port's.
func checkInput[T Number](p *Port, values []T) error {
	if p.Type == Float32 {
		return nil
	}
	least, greatest := p.Range()
	for i, value := range values {
		x := float64(value)
		if x >= float64(least) && x <= float64(greatest) && x == math.Trunc(x) {
			continue
		}
		wanted := fmt.Sprintf("it takes whole numbers from %d to %d", least, greatest)
		switch {
		case p.Tokens > 0:
			wanted = fmt.Sprintf("its tokens are whole numbers from 0 to %d", greatest)
		case greatest == maxWhole:
			wanted += ", which are those that float32 holds exactly"
		}
		return fmt.Errorf("input %q has %v at index %d, but %s", p.Name, value, i, wanted)
	}
	return nil
}

// convertOutput makes values those of the port's type, as a cast does, or refuses ones that would be wrong.
func (p *Port) convertOutput(values []float32) error {
	if p.Type == Float32 {
		return nil
	}
	least, greatest := p.Range()
	for i, value := range values {
		x := math.Trunc(float64(value))
		switch {
		case math.IsNaN(x):
			return fmt.Errorf("output %q is not a number at index %d; an input may be out of range", p.Name, i)
		case p.Type == Bool && value != 0:
			x = 1
		case math.Abs(x) >= maxWhole: // the next number would have been rounded to this one
			return fmt.Errorf("output %q is %g at index %d, but whole numbers are exact only below %d", p.Name, x, i, maxWhole)
		case x < float64(least) || x > float64(greatest):
			return fmt.Errorf("output %q is %g at index %d, which %s cannot hold", p.Name, x, i, p.Type)
		}
		values[i] = float32(int32(x))
	}
	return nil
}

// RecordSize returns the number of values that one sample has at some ports.
func RecordSize(ports []Port) (size int) {
	for i := range ports {
		size += ports[i].Size()
	}
	return size
}

// eachPort calls visit with each port's part of every record, until that fails.
func eachPort(ports []Port, records []float32, visit func(*Port, []float32) error) error {
	for len(records) > 0 {
		for i := range ports {
			size := ports[i].Size()
			if err := visit(&ports[i], records[:size]); err != nil {
				return err
			}
			records = records[size:]
		}
	}
	return nil
}

func allFloats(ports []Port) bool {
	return !slices.ContainsFunc(ports, func(p Port) bool { return p.Type != Float32 })
}
