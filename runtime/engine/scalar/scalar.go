// Package scalar holds the operations of portable kernels that Go has no operator for.
package scalar

import "math"

const mantissaBits = 23

// If chooses without a branch, which data would make unpredictable.
func If(condition bool, then, otherwise float32) float32 {
	chosen, other := math.Float32bits(otherwise), math.Float32bits(then)
	if condition {
		chosen = other
	}
	return math.Float32frombits(chosen)
}

// Sqrt returns the square root of x.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Power shifts x's low bits into the exponent field.
func Power(x float32) float32 { return math.Float32frombits(math.Float32bits(x) << mantissaBits) }

// Exponent returns the exponent field of a positive x.
func Exponent(x float32) float32 { return float32(math.Float32bits(x) >> mantissaBits) }

// Inf returns the infinity of a sign.
func Inf(sign int) float32 { return float32(math.Inf(sign)) }
