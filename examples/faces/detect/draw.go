package detect

import (
	"image"
	"image/color"
	"image/draw"
)

var (
	boxColour      = color.RGBA{G: 255, A: 255}
	landmarkColour = color.RGBA{R: 255, A: 255}
)

// Draw returns a copy of a picture, with each face's box and landmarks on it.
func Draw(picture image.Image, faces []Face) *image.RGBA {
	bounds := picture.Bounds()
	canvas := image.NewRGBA(bounds)
	draw.Draw(canvas, bounds, picture, bounds.Min, draw.Src)
	fill := func(r image.Rectangle, c color.Color) {
		draw.Draw(canvas, r, image.NewUniform(c), image.Point{}, draw.Src)
	}

	pen := max(2, max(bounds.Dx(), bounds.Dy())/500) // still visible when a large picture is shown small
	for _, face := range faces {
		r := face.Box.Round()
		fill(image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+pen), boxColour)
		fill(image.Rect(r.Min.X, r.Max.Y-pen, r.Max.X, r.Max.Y), boxColour)
		fill(image.Rect(r.Min.X, r.Min.Y, r.Min.X+pen, r.Max.Y), boxColour)
		fill(image.Rect(r.Max.X-pen, r.Min.Y, r.Max.X, r.Max.Y), boxColour)
		for _, landmark := range face.Landmarks {
			p := landmark.Round()
			fill(image.Rectangle{Min: p, Max: p}.Inset(-pen), landmarkColour)
		}
	}
	return canvas
}
