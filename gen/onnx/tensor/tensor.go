// Package tensor computes with the constants of an ONNX graph.
//
// Its functions, and the importer's, stop at a bad argument by calling Fail.
// Try turns that into an error, so that arithmetic on shapes reads as such.
package tensor

import (
	"fmt"
	"slices"

	"kiln/gen/onnx/onnxpb"
)

// Limit is the most values that a computed tensor may hold. It keeps a small
// file from asking for all of memory.
const Limit = 1 << 27

// Tensor is an array in row-major order. It is never changed once made.
// Values of every type are held as float64, which is exact for any size or index.
type Tensor struct {
	Shape   []int
	Data    []float64
	Element onnxpb.Element
	ForTwo  *Tensor // what it is for a batch of two samples, if that differs
}

// WithTwo returns t with the value that it has for a batch of two samples.
func (t Tensor) WithTwo(two Tensor) Tensor {
	if t.ForTwo = &two; slices.Equal(t.Shape, two.Shape) && slices.Equal(t.Data, two.Data) {
		t.ForTwo = nil
	}
	return t
}

type failure struct{ error }

// Fail stops the innermost Try.
func Fail(format string, arguments ...any) {
	panic(failure{fmt.Errorf(format, arguments...)})
}

// Try runs work and returns what it gave to Fail, if anything.
func Try(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// Size returns the number of values in a shape.
func Size(shape []int) int {
	checkRank(len(shape))
	size := 1
	for _, n := range shape {
		if n < 0 {
			Fail("the shape %v has a negative size", shape)
		}
		if n > Limit || size*max(n, 1) > Limit {
			Fail("the shape %v holds more than %d values", shape, Limit)
		}
		size *= max(n, 1)
	}
	if slices.Contains(shape, 0) {
		return 0
	}
	return size
}

func checkRank(rank int) {
	if rank > 16 {
		Fail("a tensor has %d axes", rank)
	}
}

// Generate returns the float tensor whose value number i is at(i).
func Generate(shape []int, at func(i int) float64) Tensor {
	data := make([]float64, Size(shape))
	for i := range data {
		data[i] = at(i)
	}
	return Tensor{Shape: shape, Data: data, Element: onnxpb.Element_FLOAT}
}

// Scalar returns a float tensor without axes.
func Scalar(value float64) Tensor {
	return Tensor{Data: []float64{value}, Element: onnxpb.Element_FLOAT}
}

// Vector returns a tensor with one axis.
func Vector[T int | int64 | float32 | float64](element onnxpb.Element, values []T) Tensor {
	t := Generate([]int{len(values)}, func(i int) float64 { return float64(values[i]) })
	t.Element = element
	return t
}

// Ints returns the values as integers. The extremes that stand for "to the
// end" are held to a range in which sums do not overflow.
func (t Tensor) Ints() []int {
	const extreme = 1 << 30
	ints := make([]int, len(t.Data))
	for i, value := range t.Data {
		if value != value {
			Fail("a size or index is not a number")
		}
		ints[i] = int(max(-extreme, min(extreme, value)))
	}
	return ints
}

// Item returns the value of a tensor that has only one.
func (t Tensor) Item() float64 {
	if len(t.Data) != 1 {
		Fail("expected one value, not the shape %v", t.Shape)
	}
	return t.Data[0]
}

// Map applies f to every value.
func (t Tensor) Map(f func(float64) float64) Tensor {
	result := Generate(t.Shape, func(i int) float64 { return f(t.Data[i]) })
	result.Element = t.Element
	return result
}

// Axis resolves an axis that may count from the end.
func Axis(axis, rank int) int {
	if axis < -rank || axis >= rank {
		Fail("there is no axis %d among %d", axis, rank)
	}
	return (axis + rank) % rank
}

// Axes resolves a list of distinct axes, keeping their order.
func Axes(axes []int, rank int) []int {
	checkRank(rank)
	resolved := make([]int, 0, len(axes))
	for _, axis := range axes {
		if axis = Axis(axis, rank); slices.Contains(resolved, axis) {
			Fail("the axes %v repeat", axes)
		}
		resolved = append(resolved, axis)
	}
	return resolved
}

// Range returns the integers from first up to end.
func Range(first, end int) []int {
	var values []int
	for i := first; i < end; i++ {
		values = append(values, i)
	}
	return values
}

// Others returns the axes below rank that are not listed.
func Others(axes []int, rank int) []int {
	return slices.DeleteFunc(Range(0, rank), func(axis int) bool { return slices.Contains(axes, axis) })
}

// Pick returns some items of a list, such as the sizes of some axes.
func Pick[T any](list []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = list[position]
	}
	return picked
}
