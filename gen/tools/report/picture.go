package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"kiln/gen/tools/report/chart"
	"kiln/runtime/data"
)

type colour = color.Color

// picture is an image in the page, which enlarges it without smoothing.
type picture struct {
	Source           template.URL
	Width, Height    int
	Alt, Title, Note string
}

// newPicture shows an image with its longer side at about the given size.
func newPicture(img image.Image, alt string, size int) picture {
	var file bytes.Buffer
	_ = png.Encode(&file, img) // it fails only for an empty image, or if the writer does
	bounds := img.Bounds().Size()
	longer := max(bounds.X, bounds.Y)
	if longer <= size {
		size -= size % longer // so that all pixels come out equal
	}
	return picture{
		Source: template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())),
		Width:  max(bounds.X*size/longer, 8), Height: max(bounds.Y*size/longer, 8), Alt: alt,
	}
}

func paint(width, height int, at func(x, y int) colour) image.Image {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			img.Set(x, y, at(x, y))
		}
	}
	return img
}

// mostPixels is the longest side that is kept of an image. It bounds the page's size.
const mostPixels = 224

// plane draws values as a picture: three channels in their own colours, and
// any other number side by side, through the ramp.
func plane[T float32 | float64](values []T, g data.Geometry, span chart.Span, ramp chart.Ramp, most int) image.Image {
	channelStride, pixelStride := g.Strides()
	step := (max(g.Width, g.Height) + most - 1) / most
	width, height := (g.Width+step-1)/step, (g.Height+step-1)/step
	share := func(channel, x, y int) float64 {
		return span.Share(float64(values[channel*channelStride+(y*g.Width+x)*step*pixelStride]))
	}
	if g.Channels == 3 {
		return paint(width, height, func(x, y int) colour {
			return color.NRGBA{uint8(255 * share(0, x, y)), uint8(255 * share(1, x, y)), uint8(255 * share(2, x, y)), 255}
		})
	}
	return paint(min(g.Channels*width, max(width, most)), height, func(x, y int) colour { return ramp(share(x/width, x%width, y)) })
}

func grey(share float64) colour { return color.Gray{Y: uint8(255 * share)} }

// drawSample shows 0 as black and 1 as white, unless the values go further.
func (s *study) drawSample(sample []float32) image.Image {
	span, e := chart.SpanOf(sample), s.model.Encoding()
	img := plane(sample, e.Geometry(), chart.Span{Low: min(span.Low, 0), High: max(span.High, 1)}, grey, mostPixels)
	if !e.BGR {
		return img
	}
	return paint(img.Bounds().Dx(), img.Bounds().Dy(), func(x, y int) colour {
		blue, green, red, alpha := img.At(x, y).RGBA()
		return color.RGBA64{uint16(red), uint16(green), uint16(blue), uint16(alpha)}
	})
}

// mosaic sets tiles of one size in rows, a pixel apart.
func mosaic(tiles []image.Image, columns int) image.Image {
	columns = min(columns, len(tiles))
	pitch := tiles[0].Bounds().Size().Add(image.Pt(1, 1))
	whole := image.NewNRGBA(image.Rect(0, 0, columns*pitch.X-1, (len(tiles)+columns-1)/columns*pitch.Y-1))
	for i, tile := range tiles {
		draw.Draw(whole, tile.Bounds().Add(image.Pt(i%columns*pitch.X, i/columns*pitch.Y)), tile, image.Point{}, draw.Src)
	}
	return whole
}
