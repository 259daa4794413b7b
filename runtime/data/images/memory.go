package images

import (
	"bytes"
	"image"
	"image/color"

	"kiln/runtime/data"
	"kiln/runtime/data/pixels"
)

// Memory bounds what Read holds for a file, judging by its header.
func Memory(content []byte, e *data.Encoding, limits data.Limits) int64 {
	const decoderBytes = 128 << 10
	fixed := decoderBytes + 3*int64(len(content)) // its copy, as that grows
	f, config, err := examine(content, limits.OrDefault().Pixels)
	if err != nil {
		return fixed // Read goes no further
	}
	width, height := int64(config.Width), int64(config.Height)
	const perColumn = 32 // of the decoder's rows
	return fixed + width*height*bytesPerPixel(content, f.name, config.ColorModel) + perColumn*width +
		pixels.Memory(image.Pt(config.Width, config.Height), e) + 4*int64(e.Size())
}

// bytesPerPixel is what a format's decoder takes.
func bytesPerPixel(content []byte, format string, model color.Model) int64 {
	pixel := int64(4) // even of grey, which may have a transparent level
	if model == color.RGBA64Model || model == color.NRGBA64Model || model == color.Gray16Model {
		pixel = 8
	}
	switch format {
	case "BMP":
		return pixel
	case "GIF":
		return 1 + pixel // a frame, and the screen if it does not fill that
	case "WebP":
		return 3 * pixel // the lossless kind is transformed in steps
	case "PNG":
		const interlaceMethod = 28 // its place in the header
		if content[interlaceMethod] != 0 {
			return 2 * pixel // its passes are decoded apart
		}
		return pixel
	case "JPEG":
		planes, converted := int64(3), int64(0)
		if model != color.YCbCrModel && model != color.GrayModel {
			planes, converted = 4, 4
		}
		const progressive = "\xff\xc2"
		if bytes.Contains(content, []byte(progressive)) {
			planes *= 1 + 4 // every coefficient is kept until the last scan
		}
		return planes + converted
	}
	return 4 * pixel // a TIFF strip may be the whole picture, and is decompressed into a buffer that doubles
}
