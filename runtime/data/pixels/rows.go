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
		readRGBA(dst, p.Pix[p.PixOffset(at.X, at.Y):], premultipliedOnWhite)
	case *image.NRGBA:
		readRGBA(dst, p.Pix[p.PixOffset(at.X, at.Y):], straightOnWhite)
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
	readRGBA(dst, r.line.Pix, premultipliedOnWhite)
}

// readRGBA takes a row for opaque, as most are, and mends it if it was not.
func readRGBA(dst []packed, src []byte, onWhite func(rgba *[4]byte) packed) {
	const alphas = 0xff000000_ff000000
	src = src[:4*len(dst)]
	all, x := uint64(alphas), 0
	for ; x+4 <= len(dst); x += 4 {
		to, from := (*[4]packed)(dst[x:x+4]), (*[16]byte)(src[4*x:4*x+16])
		all &= binary.LittleEndian.Uint64(from[:]) & binary.LittleEndian.Uint64(from[8:])
		to[0], to[1] = pack(from[0], from[1], from[2]), pack(from[4], from[5], from[6])
		to[2], to[3] = pack(from[8], from[9], from[10]), pack(from[12], from[13], from[14])
	}
	if all != alphas {
		x = 0
	}
	for ; x < len(dst); x++ {
		dst[x] = onWhite((*[4]byte)(src[4*x:]))
	}
}

func premultipliedOnWhite(p *[4]byte) packed {
	alpha := p[3]
	return pack(min(p[0], alpha), min(p[1], alpha), min(p[2], alpha)) + packed(^alpha)*ones
}

func straightOnWhite(p *[4]byte) packed {
	alpha := uint32(p[3]) * 0x101
	times := func(v byte) byte { return byte(uint32(v) * alpha / 0xff >> 8) }
	return pack(times(p[0]), times(p[1]), times(p[2])) + packed(^p[3])*ones
}
