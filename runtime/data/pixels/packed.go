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

// spread packs the lowest three bytes of a word, which are red, green and blue.
// It makes three copies of them, placed so that each has one byte in its lane.
func spread(word uint64) packed {
	rgb := word & 0xffffff
	return (rgb>>16 | rgb*(1<<(laneBits-8)|1<<(2*laneBits))) & white
}

func unpack(p packed) (red, green, blue byte) {
	return byte(p >> (2 * laneBits)), byte(p >> laneBits), byte(p)
}

// finished turns a weighted sum into a pixel as image/color rounds: to 16 bits, of which the upper 8 are kept.
func finished(sum packed) packed {
	const upper = (1<<(laneBits-8) - 1) * ones
	return (sum + sum>>8&upper) >> weightBits & white
}
