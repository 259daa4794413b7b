package pixels

import (
	"encoding/binary"
	"image"
	"image/draw"
)

// reader packs rows of pictures, on white where they are transparent.
type reader struct {
	line image.RGBA // for the types of picture that have no loop of their own
}

// read fills dst with the pixels from at to the right.
func (r *reader) read(dst []packed, picture image.Image, at image.Point) {
	switch p := picture.(type) {
	case *image.RGBA:
		readPremultiplied(dst, p.Pix[p.PixOffset(at.X, at.Y):])
	case *image.NRGBA:
		readStraight(dst, p.Pix[p.PixOffset(at.X, at.Y):])
	case *image.Gray:
		for x, v := range p.Pix[p.PixOffset(at.X, at.Y):][:len(dst)] {
			dst[x] = packed(v) * ones
		}
	case *image.YCbCr:
		if !readYCbCr(dst, p, at) {
			r.readAny(dst, picture, at)
		}
	default:
		r.readAny(dst, picture, at)
	}
}

func (r *reader) readAny(dst []packed, picture image.Image, at image.Point) {
	r.line = image.RGBA{Pix: resized(r.line.Pix, 4*len(dst)), Stride: 4 * len(dst), Rect: image.Rect(0, 0, len(dst), 1)}
	draw.Draw(&r.line, r.line.Rect, picture, at, draw.Src)
	readPremultiplied(dst, r.line.Pix)
}

// readOpaque packs pixels up to about the first that is not opaque, and returns how many.
func readOpaque(dst []packed, src []byte) (x int) {
	const alphas = 0xff000000_ff000000
	for ; x < len(dst)-1; x += 2 {
		pair := binary.LittleEndian.Uint64(src[4*x : 4*x+8 : 4*x+8])
		if ^pair&alphas != 0 {
			break
		}
		dst[x], dst[x+1] = spread(pair), spread(pair>>32)
	}
	return x
}

func readPremultiplied(dst []packed, src []byte) {
	for x := readOpaque(dst, src); x < len(dst); x++ {
		rgba := uint64(binary.LittleEndian.Uint32(src[4*x : 4*x+4 : 4*x+4]))
		p := spread(rgba) + white - rgba>>24*ones
		over := p >> 8 & ones // where a colour is more than its alpha allows
		dst[x] = (p | over*0xff) & white
	}
}

func readStraight(dst []packed, src []byte) {
	for x := readOpaque(dst, src); x < len(dst); x++ {
		rgba := uint64(binary.LittleEndian.Uint32(src[4*x : 4*x+4 : 4*x+4]))
		alpha := rgba >> 24
		product := spread(rgba) * alpha
		product += product >> 7 & (0x1ff * ones) // so that the shift below divides as image/color does
		dst[x] = product>>8&white + white - alpha*ones
	}
}
