package pixels

import "image"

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
