// Package detect turns a face detector's outputs into faces in a picture. It needs only the standard library.
package detect

import (
	"image"
	"math"
)

// Point is a place in a picture. The pixel (x, y) reaches from (x, y) to (x+1, y+1).
type Point struct{ X, Y float32 }

// Round returns the nearest corner of a pixel.
func (p Point) Round() image.Point {
	return image.Pt(int(math.Round(float64(p.X))), int(math.Round(float64(p.Y))))
}

// Box is a rectangle from its top left corner to its bottom right.
type Box struct{ Min, Max Point }

// Round returns the nearest rectangle of whole pixels.
func (b Box) Round() image.Rectangle { return image.Rectangle{Min: b.Min.Round(), Max: b.Max.Round()} }

// Overlap returns the area of two boxes' intersection over that of their union.
func (b Box) Overlap(other Box) float32 {
	shared := b.intersect(other).area()
	if shared == 0 {
		return 0
	}
	return shared / (b.area() + other.area() - shared)
}

func (b Box) intersect(other Box) Box {
	return Box{
		Min: Point{max(b.Min.X, other.Min.X), max(b.Min.Y, other.Min.Y)},
		Max: Point{min(b.Max.X, other.Max.X), min(b.Max.Y, other.Max.Y)},
	}
}

func (b Box) area() float32 { return max(0, b.Max.X-b.Min.X) * max(0, b.Max.Y-b.Min.Y) }

func boxOf(r image.Rectangle) Box {
	return Box{Point{float32(r.Min.X), float32(r.Min.Y)}, Point{float32(r.Max.X), float32(r.Max.Y)}}
}

// Face is one detection.
type Face struct {
	Score     float32 // from 0 to 1
	Box       Box
	Landmarks [5]Point // the eyes, the tip of the nose and the corners of the mouth; of a pair, the one on the picture's left first
}
