package images

import (
	"bytes"
	"errors"
	"image"
	"math"

	"golang.org/x/image/webp"
)

func decodeWebP(content []byte, _ image.Config) (image.Image, error) {
	const flags, animated = 20, 2
	if len(content) > flags && string(content[12:16]) == "VP8X" && content[flags]&animated != 0 {
		return nil, errors.New("animation is not supported; save one frame of it")
	}
	picture, err := webp.Decode(bytes.NewReader(content))
	if err == nil {
		widenLevels(picture)
	}
	return picture, err
}

// widenLevels corrects a lossy WebP picture. It has video's levels (luma from
// 16 to 235), but image.YCbCr is shown with JPEG's, which would wash it out.
func widenLevels(picture image.Image) {
	if transparent, ok := picture.(*image.NYCbCrA); ok {
		picture = &transparent.YCbCr
	}
	p, ok := picture.(*image.YCbCr)
	if !ok {
		return
	}
	widen := func(plane []byte, from, to, span float64) {
		var table [256]byte
		for v := range table {
			table[v] = byte(min(max(math.Round(to+(float64(v)-from)*255/span), 0), 255))
		}
		for i, v := range plane {
			plane[i] = table[v]
		}
	}
	widen(p.Y, 16, 0, 219)
	widen(p.Cb, 128, 128, 224)
	widen(p.Cr, 128, 128, 224)
}
