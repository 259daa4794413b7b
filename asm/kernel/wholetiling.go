package kernel

import (
	"math"
	"math/bits"
	"slices"

	"kiln/asm/vec"
)

// Winograd's algorithms are exact on whole numbers, if the fractions are multiplied out of the weights' transform.
// Transformed bytes then fit in 16 bits. Products and their transform may wrap round, which leaves the low 32 bits right.

// numbers is a kind of number that a transform works in.
type numbers struct{ add, sub, mul vec.Op }

var (
	floats = numbers{vec.Add, vec.Sub, vec.Mul}
	ints   = numbers{vec.AddInt, vec.SubInt, vec.MulInt}
	shorts = numbers{vec.AddShorts, vec.SubShorts, vec.MulShorts}
)

func (n numbers) holds(x float64) bool { return n == floats || x == math.Round(x) }

// word returns a lane that is filled with x.
func (n numbers) word(x float64) uint32 {
	switch n {
	case shorts:
		return uint32(uint16(int16(x))) * 0x10001
	case ints:
		return uint32(int32(x))
	}
	return math.Float32bits(float32(x))
}

func (t Tiling) operands() numbers {
	if t.Whole {
		return shorts
	}
	return floats
}

func (t Tiling) sums() numbers {
	if t.Whole {
		return ints
	}
	return floats
}

// MaxWholePoints is the most products along one axis of a whole tiling.
const MaxWholePoints = 6

var (
	wholePoints = [MaxWholePoints - 1]float64{0, 1, -1, 2, -2}
	// denominators holds the least common one of the weights' transform, by the number of points.
	denominators = [MaxWholePoints + 1]int{1: 1, 1, 1, 2, 6, 24}
)

func wholeToomCook(outputs, taps int) toomCook {
	last := outputs + taps - 2
	t, denominator := toomCookAt(wholePoints[:last], outputs, taps), denominators[last+1]
	for point, row := range t.weights {
		for i, x := range row {
			row[i] = math.Round(x * float64(denominator))
		}
		// Where weights would grow most, the outputs take some of their factors of two.
		const largestGain = 7
		for (matrix{row}).gain() > largestGain && !slices.ContainsFunc(row, func(x float64) bool { return int(x)%2 != 0 }) {
			for i := range row {
				row[i] /= 2
			}
			for _, output := range t.output {
				output[point] *= 2
			}
		}
	}
	return t
}

// multiple returns the factor by which a whole tiling's outputs exceed the sums, modulo 2 to the 32.
func (t Tiling) multiple() uint32 {
	return uint32(denominators[t.Points()[0]] * denominators[t.Points()[1]])
}

// LostBits returns how many of a sum's top bits a whole tiling loses: one for each factor of two, which has no inverse.
func (t Tiling) LostBits() int { return bits.TrailingZeros32(t.multiple()) }

// divideOddFactor multiplies by the inverse, modulo 2 to the 32, of the rest of a whole tiling's multiple.
func (g *generator) divideOddFactor(t Tiling, cells []cell) {
	odd := t.multiple() >> t.LostBits()
	if odd == 1 {
		return
	}
	inverse := odd
	for inverse*odd != 1 { // Newton's method
		inverse *= 2 - inverse*odd
	}
	factor := g.Word(inverse)
	for i, c := range cells {
		cells[i].value = g.Do(vec.MulInt, c.value, factor)
	}
}

// Largest bounds the magnitudes of a whole tiling's operands, given those before their transforms.
func (t Tiling) Largest(input, weight int) (int, int) {
	y, x := t.axes()
	return y.input.gain() * x.input.gain() * input, y.weights.gain() * x.weights.gain() * weight
}

// gain returns the most that a matrix of whole numbers can multiply the largest magnitude by.
func (m matrix) gain() (most int) {
	for _, row := range m {
		sum := 0
		for _, x := range row {
			sum += abs(int(x))
		}
		most = max(most, sum)
	}
	return most
}
