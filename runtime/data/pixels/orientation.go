package pixels

import (
	"image"
	"image/draw"
)

// Orientation is EXIF's number for how a stored picture is turned, less one.
type Orientation int

// Upright is the orientation of a picture that is stored as it is shown.
const Upright Orientation = 0

// Size returns the size that a picture has once it is turned, or turned back.
func (o Orientation) Size(size image.Point) image.Point {
	if o >= 4 {
		return image.Pt(size.Y, size.X)
	}
	return size
}

// Turn returns a stored picture as it is shown: itself if it is upright, and otherwise a copy as deep as it is.
func (o Orientation) Turn(picture image.Image) image.Image {
	if o == Upright {
		return picture
	}
	bounds := picture.Bounds()
	stored, shown := image.Rectangle{Max: bounds.Size()}, image.Rectangle{Max: o.Size(bounds.Size())}
	if has16Bits(picture) {
		src, dst := image.NewRGBA64(stored), image.NewRGBA64(shown)
		draw.Draw(src, stored, picture, bounds.Min, draw.Src)
		o.move(dst.Pix, src.Pix, stored.Max, 8)
		return dst
	}
	src, dst := image.NewRGBA(stored), image.NewRGBA(shown)
	draw.Draw(src, stored, picture, bounds.Min, draw.Src)
	o.move(dst.Pix, src.Pix, stored.Max, 4)
	return dst
}

// move copies the pixels of a stored picture, of so many bytes each, to where they are shown.
func (o Orientation) move(dst, src []byte, size image.Point, bytes int) {
	width := o.Size(size).X
	for y := range size.Y {
		for x := range size.X {
			p := o.shown(image.Pt(x, y), size)
			copy(dst[(p.Y*width+p.X)*bytes:], src[(y*size.X+x)*bytes:][:bytes])
		}
	}
}

// shown returns where a pixel of a stored picture of the given size is shown.
func (o Orientation) shown(p, size image.Point) image.Point {
	if o == 1 || o == 2 || o == 6 || o == 7 {
		p.X = size.X - 1 - p.X
	}
	if o == 2 || o == 3 || o == 5 || o == 6 {
		p.Y = size.Y - 1 - p.Y
	}
	return o.Size(p)
}
