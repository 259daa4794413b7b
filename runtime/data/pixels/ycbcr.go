package pixels

import "image"

// A colour is the sum of three packed terms, for Y, Cb and Cr. Each lane has
// fractionBits below its level, and two bits above: 10 if the level is in range,
// 01 if it is under and 11 if it is over.
const (
	fractionBits = laneBits - 10

	inRange    packed = ones << (laneBits - 1)
	outOfRange packed = ones << (laneBits - 2)
)

// terms has the factors of image/color, which have 16 bits of fraction.
var terms = func() *struct{ y, cb, cr [256]packed } {
	t := new(struct{ y, cb, cr [256]packed })
	term := func(v, red, green, blue int) packed {
		lane := func(factor int) packed { return packed(int64(v) * int64(factor) >> (16 - fractionBits)) }
		return lane(red)<<(2*laneBits) + lane(green)<<laneBits + lane(blue)
	}
	for v := range 256 {
		t.y[v] = inRange + term(v, 0x10101, 0x10101, 0x10101)
		t.cb[v], t.cr[v] = term(v-128, 0, -22554, 116130), term(v-128, 91881, -46802, 0)
	}
	return t
}()

// clamped brings each lane of a sum of terms into range.
func clamped(sum packed) packed {
	notUnder := sum & inRange
	sum &= notUnder - notUnder>>9
	over := sum & outOfRange
	return sum | (over - over>>8)
}

func pixelOf(sum packed) packed { return sum >> fractionBits & white }

// readYCbCr reports whether it has a loop for the picture's subsampling.
func readYCbCr(dst []packed, p *image.YCbCr, at image.Point) bool {
	chroma := p.COffset(at.X, at.Y)
	y, cb, cr := p.Y[p.YOffset(at.X, at.Y):][:len(dst)], p.Cb[chroma:], p.Cr[chroma:]
	switch p.SubsampleRatio {
	case image.YCbCrSubsampleRatio444, image.YCbCrSubsampleRatio440:
		readSingles(dst, y, cb, cr)
		return true
	case image.YCbCrSubsampleRatio422, image.YCbCrSubsampleRatio420:
		if at.X < 0 { // there, pixels are paired otherwise
			return false
		}
		odd := at.X % 2
		pairs := (len(dst) - odd) / 2
		rest := odd + 2*pairs
		readSingles(dst[:odd], y, cb, cr)
		readPairs(dst[odd:rest], y[odd:], cb[odd:], cr[odd:])
		readSingles(dst[rest:], y[rest:], cb[odd+pairs:], cr[odd+pairs:])
		return true
	}
	return false
}

// readSingles asks of two pixels at once whether they are out of range. Asked
// of each, the answer would be hard to predict in noise.
func readSingles(dst []packed, y, cb, cr []byte) {
	y, cb, cr = y[:len(dst)], cb[:len(dst)], cr[:len(dst)]
	t := terms
	sum := func(x int) packed { return t.y[y[x]] + t.cb[cb[x]] + t.cr[cr[x]] }
	for x := 0; x < len(dst)-1; x += 2 {
		left, right := sum(x), sum(x+1)
		if (left|right)&outOfRange != 0 {
			left, right = clamped(left), clamped(right)
		}
		dst[x], dst[x+1] = pixelOf(left), pixelOf(right)
	}
	if last := len(dst) - 1; last%2 == 0 {
		dst[last] = pixelOf(clamped(sum(last)))
	}
}

// readPairs is for pixels of which two share their Cb and Cr.
func readPairs(dst []packed, y, cb, cr []byte) {
	y, cb, cr = y[:len(dst)], cb[:len(dst)/2], cr[:len(dst)/2]
	t := terms
	for x := 0; x < len(dst)-1; x += 2 {
		chroma := t.cb[cb[x/2]] + t.cr[cr[x/2]]
		left, right := t.y[y[x]]+chroma, t.y[y[x+1]]+chroma
		if (left|right)&outOfRange != 0 {
			left, right = clamped(left), clamped(right)
		}
		dst[x], dst[x+1] = pixelOf(left), pixelOf(right)
	}
}
