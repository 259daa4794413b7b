// Package pixels turns a decoded picture into a sample, for training and
// prediction alike. It needs only the standard library and, once warm, does not allocate.
package pixels

import (
	"fmt"
	"image"
	"image/color"

	"kiln/runtime/data"
)

// Encode writes a picture into dst as the network's input: upright, on white
// where it is transparent, resized, and in the range of values that the network takes.
func Encode(dst []float32, picture image.Image, turn Orientation, e *data.Encoding) error {
	if len(dst) != e.Size() {
		return fmt.Errorf("room for %d values, but a sample has %d", len(dst), e.Size())
	}
	f, err := newFrame(picture, turn, e)
	if err != nil {
		return err
	}
	deep, white := IsDeep(picture, e), float64(data.White8)
	if deep {
		white = data.White16
	}
	levels, err := e.PictureLevels(white)
	if err != nil {
		return err
	}
	if f.bars {
		fill(dst, levels.Input(0))
	}
	if deep {
		renderExactly(dst, picture, &f, data.White16, func(level uint64) float32 { return levels.Input(float32(level)) })
		return nil
	}
	values := levels.Bytes()
	render(dst, picture, &f, &values)
	return nil
}

// Render is Encode without the last step, for samples that are stored: it
// writes levels. Those of a picture that is not deep are rounded to 8 bits in either type.
func Render[T byte | uint16](dst []T, picture image.Image, turn Orientation, e *data.Encoding) error {
	f, err := newFrame(picture, turn, e)
	if err != nil {
		return err
	}
	clear(dst)
	white := ^T(0)
	if white > data.White8 && IsDeep(picture, e) {
		renderExactly(dst, picture, &f, data.White16, func(level uint64) T { return T(level) })
		return nil
	}
	var levels [256]T
	for i := range levels {
		levels[i] = T(i) * (white / data.White8)
	}
	render(dst, picture, &f, &levels)
	return nil
}

// IsDeep reports whether a picture has 16 bits to a value, and the network is to get all of them.
func IsDeep(picture image.Image, e *data.Encoding) bool {
	if e.Kind == data.Images && e.Version == data.FirstVersion {
		return false // training's were rounded to 8
	}
	return has16Bits(picture)
}

func has16Bits(picture image.Image) bool {
	if _, ok := picture.(*image.Paletted); ok {
		return false // asking for its model would allocate
	}
	model := picture.ColorModel()
	return model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
}

// level is a type that a sample is written in.
type level interface{ byte | uint16 | float32 }

// render writes into dst the value that stands for each 8-bit level.
func render[T level](dst []T, picture image.Image, f *frame, values *[256]T) {
	const small = 1 << 15 // pixels, which take little time either way
	if from := f.from.Size(); from != f.size && from.X*from.Y <= small {
		renderExactly(dst, picture, f, data.White8, func(level uint64) T { return values[byte(level)] })
	} else {
		renderQuickly(dst, picture, f, values)
	}
}

func fill(dst []float32, value float32) {
	dst[0] = value
	for done := 1; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// Memory bounds what Encode holds for a picture of the given size, however it is turned.
func Memory(size image.Point, e *data.Encoding) int64 {
	const perSourceSide, perScaledSide = 48, 96 // rows of sums and of pixels, and the filters
	side := int64(max(size.X, size.Y))          // of a flat input, which is not scaled
	if e.TakesImages() {
		side = int64(max(e.Geometry().Width, e.Geometry().Height))
	}
	return perSourceSide*int64(size.X+size.Y) + perScaledSide*side + 8*min(mostHeld, side*int64(size.Y))
}
