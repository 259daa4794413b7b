package images

import (
	"errors"
	"fmt"
	"image"
	"math"

	"golang.org/x/image/draw"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

// Encode writes a picture into dst as the network's input: on white where it is
// transparent, resized, and with values from 0 to 1.
func Encode(dst []float32, picture image.Image, e *data.Encoding) error {
	if picture == nil {
		return errors.New("the picture is nil")
	}
	return encode(dst, picture, 0, e)
}

func encode(dst []float32, picture image.Image, turn orientation, e *data.Encoding) error {
	if len(dst) != e.Size() {
		return fmt.Errorf("room for %d values, but a sample has %d", len(dst), e.Size())
	}
	pixels := make([]byte, len(dst))
	if err := render(pixels, picture, turn, e); err != nil {
		return err
	}
	widen(dst, pixels, e)
	return nil
}

func widen(dst []float32, pixels []byte, e *data.Encoding) {
	if !e.To255 {
		spool.Widen(dst, pixels)
		return
	}
	for i, v := range pixels {
		dst[i] = float32(v)
	}
}

// render is the whole preprocessing, for training and prediction alike.
func render(dst []byte, picture image.Image, turn orientation, e *data.Encoding) error {
	if picture.Bounds().Empty() {
		return errors.New("the picture has no pixels")
	}
	g, err := geometry(e, picture.Bounds().Size(), turn)
	if err != nil {
		return err
	}
	// Resizing first leaves few pixels to turn.
	size := image.Pt(g.Width, g.Height)
	if turn.transposes() {
		size = image.Pt(g.Height, g.Width)
	}
	canvas, filled := fit(picture, size, e.Resize)
	channel, pixel := g.Strides()
	var invert byte
	if e.Invert {
		invert = 0xff
	}
	clear(dst)
	for y := range g.Height {
		for x := range g.Width {
			from := image.Pt(turn.source(x, y, size.X, size.Y))
			if !from.In(filled) {
				continue
			}
			// Colours are premultiplied, so adding the transparency lays them on white.
			rgba := canvas.Pix[from.Y*canvas.Stride+from.X*4:][:4]
			onWhite := func(v byte) byte { return (min(v, rgba[3]) + ^rgba[3]) ^ invert }
			red, green, blue := onWhite(rgba[0]), onWhite(rgba[1]), onWhite(rgba[2])
			if e.BGR && g.Channels == 3 {
				red, blue = blue, red
			}
			to := dst[(y*g.Width+x)*pixel:]
			if g.Channels == 1 {
				to[0] = luma(red, green, blue)
			} else {
				to[0], to[channel], to[2*channel] = red, green, blue
			}
		}
	}
	return nil
}

// luma weighs colours as JPEG and Pillow do (ITU-R BT.601).
func luma(red, green, blue byte) byte {
	return byte((19595*uint32(red) + 38470*uint32(green) + 7471*uint32(blue) + 1<<15) >> 16)
}

// geometry returns the picture that the network takes. A flat input about
// which nothing more is known takes any picture with as many values.
func geometry(e *data.Encoding, size image.Point, turn orientation) (data.Geometry, error) {
	if e.TakesImages() {
		return e.Geometry(), nil
	}
	if e.Kind == data.Tables {
		return data.Geometry{}, errors.New("the network was trained on a table, not on pictures")
	}
	if turn.transposes() {
		size.X, size.Y = size.Y, size.X
	}
	if pixels := size.X * size.Y; len(e.Shape) == 1 && (e.Size() == pixels || e.Size() == 3*pixels) {
		return data.Geometry{Channels: e.Size() / pixels, Height: size.Y, Width: size.X}, nil
	}
	return data.Geometry{}, fmt.Errorf("the network's input is %v, but pictures need [1, H, W] or [3, H, W]", e.Shape)
}

// fit returns the picture at the given size, and the part that is not padding.
func fit(picture image.Image, size image.Point, resize data.Resize) (*image.RGBA, image.Rectangle) {
	canvas := image.NewRGBA(image.Rectangle{Max: size})
	from, to := picture.Bounds(), canvas.Rect
	switch resize {
	case data.Crop:
		from = largestWithin(from, size)
	case data.Pad:
		to = largestWithin(to, from.Size())
	}
	if from.Size() == to.Size() {
		draw.Draw(canvas, to, picture, from.Min, draw.Src)
		return canvas, to
	}
	picture, from = shrink(picture, from, to.Size())
	// Unlike the approximate scalers, a kernel widens to cover every source pixel.
	draw.BiLinear.Scale(canvas, to, picture, from, draw.Src, nil)
	return canvas, to
}

// largestWithin returns the largest centred part of r that has the given proportions.
func largestWithin(r image.Rectangle, like image.Point) image.Rectangle {
	factor := min(float64(r.Dx())/float64(like.X), float64(r.Dy())/float64(like.Y))
	side := func(n int) int { return max(1, int(math.Round(float64(n)*factor))) }
	size := image.Pt(side(like.X), side(like.Y))
	corner := r.Min.Add(r.Size().Sub(size).Div(2))
	return image.Rectangle{corner, corner.Add(size)}
}

// shrink averages blocks of a large picture down to a few times the wanted
// size. That is much faster than the kernel, and bounds the kernel's memory,
// which grows with the source's height times the result's width.
func shrink(picture image.Image, from image.Rectangle, want image.Point) (image.Image, image.Rectangle) {
	const slack = 3
	size := image.Pt(min(from.Dx(), slack*want.X), min(from.Dy(), slack*want.Y))
	if from.Dx() < 2*slack*want.X && from.Dy() < 2*slack*want.Y {
		return picture, from
	}
	small := image.NewRGBA(image.Rectangle{Max: size})
	row := image.NewRGBA(image.Rect(0, 0, from.Dx(), 1))
	sums := make([]uint32, len(row.Pix))
	for y := range size.Y {
		top, bottom := edge(y, from.Dy(), size.Y), edge(y+1, from.Dy(), size.Y)
		step := 1 + (bottom-top)>>24 // keeps the sums within 32 bits
		clear(sums)
		rows := 0
		for line := top; line < bottom; line, rows = line+step, rows+1 {
			draw.Draw(row, row.Rect, picture, from.Min.Add(image.Pt(0, line)), draw.Src)
			for i, v := range row.Pix {
				sums[i] += uint32(v)
			}
		}
		for x := range size.X {
			left, right := edge(x, from.Dx(), size.X), edge(x+1, from.Dx(), size.X)
			count := uint64(rows * (right - left))
			for c := range 4 {
				total := count / 2
				for i := left; i < right; i++ {
					total += uint64(sums[4*i+c])
				}
				small.Pix[y*small.Stride+4*x+c] = byte(total / count)
			}
		}
	}
	return small, small.Rect
}

// edge returns the pixel at which block i starts. It counts from the nearer end,
// so that mirror images are divided alike.
func edge(i, pixels, blocks int) int {
	if 2*i > blocks {
		return pixels - edge(blocks-i, pixels, blocks)
	}
	return int(math.Round(float64(i) * float64(pixels) / float64(blocks)))
}
