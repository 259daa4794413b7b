// Package scalar holds the operations of portable kernels that Go has no operator for.
package scalar

import (
	"math"
	"unsafe"
)

// If chooses without a branch, which data would make unpredictable.
func If(condition bool, then, otherwise float32) float32 {
	chosen, other := math.Float32bits(otherwise), math.Float32bits(then)
	if condition {
		chosen = other
	}
	return math.Float32frombits(chosen)
}

// AtMost is min with a branch, which is cheaper if x seldom passes the limit.
func AtMost(limit, x float32) float32 {
	if x > limit {
		return limit
	}
	return x
}

// AtLeast is max with such a branch.
func AtLeast(limit, x float32) float32 {
	if x < limit {
		return limit
	}
	return x
}

// Rectify is max(0, x), but for a NaN whose sign is negative.
func Rectify(x float32) float32 {
	return math.Float32frombits(uint32(max(int32(math.Float32bits(x)), 0)))
}

// Sqrt returns the square root of x.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// ToInt rounds an x of less than 2 to the 22 to the nearest integer. Integers are held as the float32 that has their bits.
func ToInt(x float32) float32 {
	const rounder = 3 << 22
	return math.Float32frombits(math.Float32bits(float32(x)+rounder) - math.Float32bits(rounder))
}

// ToFloat converts an integer.
func ToFloat(n float32) float32 { return float32(int32(math.Float32bits(n))) }

// ShiftLeft shifts x's bits.
func ShiftLeft(x float32, bits uint) float32 {
	return math.Float32frombits(math.Float32bits(x) << bits)
}

// ShiftRight shifts x's bits, bringing in zeros.
func ShiftRight(x float32, bits uint) float32 {
	return math.Float32frombits(math.Float32bits(x) >> bits)
}

// Inf returns the infinity of a sign.
func Inf(sign int) float32 { return float32(math.Inf(sign)) }

// Words is memory of no known length, so a constant index into it is never checked.
type Words = [1<<29 - 1]float32

// At returns the memory some bytes past p.
//
//go:nocheckptr
func At(p *float32, bytes int) *Words { return (*Words)(unsafe.Add(unsafe.Pointer(p), bytes)) }
