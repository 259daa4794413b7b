package chart

import (
	"image"
	"image/color"
)

// Field is a square grid of cells over a rectangle, in a picture's order: the top row first.
type Field struct {
	X, Y Span
	Side int
}

// Cells returns the centre of each cell.
func (f Field) Cells() []Point {
	cells := make([]Point, f.Side*f.Side)
	for i := range cells {
		across, down := float64(i%f.Side)+0.5, float64(i/f.Side)+0.5
		cells[i] = Point{X: f.X.At(across / float64(f.Side)), Y: f.Y.At(1 - down/float64(f.Side))}
	}
	return cells
}

// Regions paints each cell of a field, and draws a border wherever
// neighbouring cells lie in different regions.
func (c *Chart) Regions(f Field, colour func(cell int) color.Color, region func(cell int) int) {
	border := color.NRGBA{128, 128, 128, 255}
	picture := image.NewNRGBA(image.Rect(0, 0, f.Side, f.Side))
	for cell := range f.Side * f.Side {
		x, y := cell%f.Side, cell/f.Side
		if x > 0 && region(cell) != region(cell-1) || y > 0 && region(cell) != region(cell-f.Side) {
			picture.Set(x, y, border)
		} else {
			picture.Set(x, y, colour(cell))
		}
	}
	c.Backdrop(picture, f.X, f.Y)
}
