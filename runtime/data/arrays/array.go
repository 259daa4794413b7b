// Package arrays reads samples from NumPy files (.npz, .npy) and from IDX
// files, MNIST's format. Arrays stay in their stored type and, unless they are
// compressed, in their file.
package arrays

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// Array is an array in row-major order.
type Array struct {
	Shape []int

	element element
	bytes   []byte
	holder  *spool.Spool // where bytes are, if not in the caller's memory
}

// element is a NumPy type: its kind is one of "biufSU".
type element struct {
	kind      byte
	size      int
	bigEndian bool
}

// newArray checks a header's shape against the bytes that follow it.
func newArray(shape []int, e element, content []byte) (*Array, error) {
	size := float64(e.size) // a float cannot overflow
	for _, n := range shape {
		size *= float64(n)
	}
	switch {
	case size == 0:
		return nil, fmt.Errorf("the array is empty: its shape is %v", shape)
	case size > float64(len(content)):
		return nil, fmt.Errorf("the file is cut short: an array of %v needs %.0f bytes, but there are %d", shape, size, len(content))
	case size < float64(len(content)):
		return nil, fmt.Errorf("the file is damaged: an array of %v needs %.0f bytes, but there are %d", shape, size, len(content))
	}
	return &Array{Shape: shape, element: e, bytes: content}, nil
}

// Close releases the array's memory.
func (a *Array) Close() error {
	if a == nil {
		return nil
	}
	return a.holder.Close()
}

// IsText reports whether the elements are strings.
func (a *Array) IsText() bool { return a.element.kind == 'S' || a.element.kind == 'U' }

// IsFloat reports whether the elements are of a floating-point type.
func (a *Array) IsFloat() bool { return a.element.kind == 'f' }

// IsEightBit reports whether the elements are 8-bit numbers.
func (a *Array) IsEightBit() bool {
	return a.element.size == 1 && (a.element.kind == 'u' || a.element.kind == 'i')
}

// Number returns element i, counting over all axes.
func (a *Array) Number(i int) float64 { return a.element.number(a.bytes[i*a.element.size:]) }

// Text returns element i as a class name.
func (a *Array) Text(i int) string {
	if !a.IsText() {
		return strconv.FormatFloat(a.Number(i), 'f', -1, 64)
	}
	raw := a.bytes[i*a.element.size:][:a.element.size]
	if a.element.kind == 'S' {
		return strings.ToValidUTF8(strings.TrimRight(string(raw), "\x00"), "\uFFFD")
	}
	letter := element{'u', 4, a.element.bigEndian}
	var text []rune
	for ; len(raw) > 0; raw = raw[4:] {
		text = append(text, rune(letter.bits(raw)))
	}
	return strings.TrimRight(string(text), "\x00")
}

// checkInput refuses an array that a network cannot read.
func (a *Array) checkInput() error {
	if a.IsText() {
		return errors.New("the inputs are text, not numbers")
	}
	if !a.IsFloat() {
		return nil
	}
	count := data.Size(a.Shape)
	for i := a.finiteRun(0, count); i < count; i++ {
		if v := a.Number(i); !(math.Abs(v) <= math.MaxFloat32) {
			return fmt.Errorf("input %v is %v; every value must be a finite float32", a.index(i), v)
		}
	}
	return nil
}

// finiteRun returns how many of some elements, from the first on, are quickly known to be finite.
func (a *Array) finiteRun(first, count int) int {
	if a.element != (element{'f', 4, false}) {
		return 0
	}
	// Adding one to an exponent carries into the sign only if it is all ones.
	const exponents, ones, signs = 0x7f8000007f800000, 0x0080000000800000, 0x8000000080000000
	carry := func(b []byte) uint64 { return binary.LittleEndian.Uint64(b)&exponents + ones }
	rest := a.bytes[4*first:][:4*count]
	for len(rest) >= 32 && (carry(rest)|carry(rest[8:])|carry(rest[16:])|carry(rest[24:]))&signs == 0 {
		rest = rest[32:]
	}
	return count - len(rest)/4
}

// index returns the position of element i along each axis.
func (a *Array) index(i int) []int {
	index := make([]int, len(a.Shape))
	for axis := len(index) - 1; axis >= 0; axis-- {
		index[axis], i = i%a.Shape[axis], i/a.Shape[axis]
	}
	return index
}

func (e element) bits(b []byte) uint64 {
	var bits uint64
	for k, v := range b[:e.size] {
		if e.bigEndian {
			k = e.size - 1 - k
		}
		bits |= uint64(v) << (8 * k)
	}
	return bits
}

func (e element) number(b []byte) float64 {
	bits := e.bits(b)
	switch {
	case e.kind == 'i':
		unused := 64 - 8*e.size
		return float64(int64(bits<<unused) >> unused)
	case e.kind != 'f':
		return float64(bits)
	case e.size == 2:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case e.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}
