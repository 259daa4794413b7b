package pixels

import (
	"errors"
	"fmt"
	"image"
	"math"

	"kiln/runtime/data"
)

// frame says which part of a picture is scaled to what size, and where in the
// sample each scaled pixel goes. Scaling comes first, since that leaves few pixels to turn.
type frame struct {
	from, to image.Rectangle // to is in the sample, before that is turned
	size     image.Point

	origin, right, down int // the first pixel's place, and the steps to its neighbours
	red, green, blue    int // from a pixel's place
	grey, bars, invert  bool
}

func newFrame(picture image.Image, turn Orientation, e *data.Encoding) (frame, error) {
	if picture == nil {
		return frame{}, errors.New("the picture is nil")
	}
	from := picture.Bounds()
	if from.Empty() {
		return frame{}, errors.New("the picture has no pixels")
	}
	g, err := Geometry(e, turn.Size(from.Size()))
	if err != nil {
		return frame{}, err
	}
	canvas := image.Rectangle{Max: turn.Size(image.Pt(g.Width, g.Height))}
	to := canvas
	switch e.Resize {
	case data.Crop:
		from = largestWithin(from, canvas.Size())
	case data.Pad:
		to = largestWithin(canvas, from.Size())
	}
	channel, pixel := g.Strides()
	place := func(x, y int) int {
		p := turn.shown(to.Min.Add(image.Pt(x, y)), canvas.Max)
		return (p.Y*g.Width + p.X) * pixel
	}
	f := frame{
		from: from, to: to, size: to.Size(),
		origin: place(0, 0), right: place(1, 0) - place(0, 0), down: place(0, 1) - place(0, 0),
		green: channel, blue: 2 * channel,
		grey: g.Channels == 1, bars: to != canvas, invert: e.Invert,
	}
	if e.BGR {
		f.red, f.blue = f.blue, f.red
	}
	return f, nil
}

// Place returns the part of an upright picture that Encode takes, and the part of the sample that it fills.
func Place(picture image.Image, e *data.Encoding) (from, to image.Rectangle, err error) {
	f, err := newFrame(picture, Upright, e)
	return f.from, f.to, err
}

// Geometry returns the picture that the network takes. A flat input takes one like training's
// arrays or, if nothing more is known, one of the given size that has as many values.
func Geometry(e *data.Encoding, size image.Point) (data.Geometry, error) {
	if e.TakesImages() {
		return e.Geometry(), nil
	}
	if e.Kind == data.Tables {
		return data.Geometry{}, errors.New("the network was trained on a table, not on pictures")
	}
	switch shape := e.Flattened; {
	case len(shape) == 2:
		return data.Geometry{Channels: 1, Height: shape[0], Width: shape[1]}, nil
	case len(shape) == 3 && shape[0] == 3:
		return data.Geometry{Channels: 3, Height: shape[1], Width: shape[2]}, nil
	case len(shape) == 3 && shape[2] == 3:
		return data.Geometry{Channels: 3, Height: shape[0], Width: shape[1], ChannelsLast: true}, nil
	case shape != nil:
		return data.Geometry{}, fmt.Errorf("the network was trained on arrays of %v, which are not pictures", shape)
	}
	if pixels := size.X * size.Y; len(e.Shape) == 1 && (e.Size() == pixels || e.Size() == 3*pixels) {
		return data.Geometry{Channels: e.Size() / pixels, Height: size.Y, Width: size.X}, nil
	}
	return data.Geometry{}, fmt.Errorf("the network's input is %v, but pictures need [1, H, W] or [3, H, W]", e.Shape)
}

// largestWithin returns the largest centred part of r that has the given proportions.
func largestWithin(r image.Rectangle, like image.Point) image.Rectangle {
	factor := min(float64(r.Dx())/float64(like.X), float64(r.Dy())/float64(like.Y))
	side := func(n int) int { return max(1, int(math.Round(float64(n)*factor))) }
	size := image.Pt(side(like.X), side(like.Y))
	corner := r.Min.Add(r.Size().Sub(size).Div(2))
	return image.Rectangle{corner, corner.Add(size)}
}

// luma weighs colours as JPEG and Pillow do (ITU-R BT.601).
func luma(red, green, blue uint64) uint64 { return (19595*red + 38470*green + 7471*blue + 1<<15) >> 16 }
