package pixels

// packed is a pixel's red, green and blue in three lanes of one word, so that
// one instruction works on all. A lane has room for 8 bits times a weight.
type packed = uint64

const (
	laneBits = 8 + weightBits

	ones  packed = 1 | 1<<laneBits | 1<<(2*laneBits)
	white packed = 0xff * ones
	half  packed = ones << (weightBits - 1) // of a level, in a weighted sum
)

func pack(red, green, blue byte) packed {
	return packed(red) | packed(green)<<laneBits | packed(blue)<<(2*laneBits)
}

func unpack(p packed) (red, green, blue byte) {
	return byte(p), byte(p >> laneBits), byte(p >> (2 * laneBits))
}

// finished turns a weighted sum into a pixel as image/color rounds: to 16 bits, of which the upper 8 are kept.
func finished(sum packed) packed {
	const upper = (1<<(laneBits-8) - 1) * ones
	return (sum + sum>>8&upper) >> weightBits & white
}
