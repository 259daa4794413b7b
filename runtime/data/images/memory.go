package images

import (
	"bytes"
	"image"
	"image/color"

	"kiln/runtime/data"
)

// Memory bounds what Read holds for a file, judging by its header.
func Memory(content []byte, e *data.Encoding, limits data.Limits) int64 {
	const decoderBytes = 128 << 10
	fixed := decoderBytes + 3*int64(len(content)) // its copy, as that grows
	config, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil || float64(config.Width)*float64(config.Height) > float64(limits.OrDefault().Pixels) {
		return fixed // Read goes no further
	}
	width, height := int64(config.Width), int64(config.Height)
	const perColumn = 64 // of the decoder's rows and shrink's
	return fixed + width*height*bytesPerPixel(content, format, config.ColorModel) + perColumn*width + resizingBytes(height, e)
}

// bytesPerPixel is what a format's decoder takes.
func bytesPerPixel(content []byte, format string, model color.Model) int64 {
	pixel := int64(4) // even of grey, which may have a transparent level
	if model == color.RGBA64Model || model == color.NRGBA64Model || model == color.Gray16Model {
		pixel = 8
	}
	switch format {
	case "bmp", "gif":
		return pixel
	case "webp":
		return 3 * pixel // the lossless kind is transformed in steps
	case "png":
		const interlaceMethod = 28 // its place in the header
		if content[interlaceMethod] != 0 {
			return 2 * pixel // its passes are decoded apart
		}
		return pixel
	case "jpeg":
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

// resizingBytes bounds the canvases, and the kernel's four float64s for each
// row of the source and column of the result.
func resizingBytes(height int64, e *data.Encoding) int64 {
	const perValue, perPixel, mostRows = 16, 96, 6 // shrink leaves at most so many rows for each of the result's
	total := perValue * int64(e.Size())
	if e.TakesImages() {
		g := e.Geometry()
		side := int64(max(g.Width, g.Height)) // the picture may be turned
		total += perPixel*int64(g.Width*g.Height) + 32*min(height*side, mostRows*int64(g.Width*g.Height))
	}
	return total
}
