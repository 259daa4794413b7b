package pixels

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"kiln/runtime/data"
)

func TestPlaceIsWhereEncodePutsThePicture(t *testing.T) {
	const width, height = 20, 10
	for _, c := range []struct {
		resize            data.Resize
		picture, from, to image.Rectangle
	}{
		{data.Stretch, image.Rect(0, 0, 7, 9), image.Rect(0, 0, 7, 9), image.Rect(0, 0, 20, 10)},
		{data.Crop, image.Rect(5, 5, 45, 45), image.Rect(5, 15, 45, 35), image.Rect(0, 0, 20, 10)},
		{data.Pad, image.Rect(5, 5, 45, 45), image.Rect(5, 5, 45, 45), image.Rect(5, 0, 15, 10)},
		{data.Pad, image.Rect(0, 0, 100, 26), image.Rect(0, 0, 100, 26), image.Rect(0, 2, 20, 7)},
	} {
		options := data.Options{Shape: []int{1, height, width}, Resize: c.resize}
		picture := image.NewGray(c.picture)
		from, to, err := Place(picture, data.NewEncoding(options))
		if err != nil || from != c.from || to != c.to {
			t.Fatalf("%s of %v: got %v to %v, %v; want %v to %v", c.resize, c.picture, from, to, err, c.from, c.to)
		}
		draw.Draw(picture, from, image.NewUniform(color.White), image.Point{}, draw.Src)
		for i, value := range encoded(t, picture, Upright, options) {
			if p := image.Pt(i%width, i/width); p.In(to) != (value == 1) {
				t.Fatalf("%s of %v: %v is %v", c.resize, c.picture, p, value)
			}
		}
	}
	for _, picture := range []image.Image{nil, &image.Gray{}} {
		if _, _, err := Place(picture, data.NewEncoding(data.Options{Shape: []int{1, height, width}})); err == nil {
			t.Errorf("%v was placed", picture)
		}
	}
}

func TestATurnedPictureEncodesAsItsOrientationDoes(t *testing.T) {
	r := image.Rect(3, 2, 10, 7)
	pictures, deep := frames(r), image.NewGray16(r)
	for i := range deep.Pix {
		deep.Pix[i] = byte(37 * i)
	}
	for _, picture := range []image.Image{pictures["NRGBA"], pictures["Gray"], deep} {
		for turn := range Orientation(8) {
			size := turn.Size(r.Size())
			options := data.Options{Shape: []int{3, size.Y, size.X}}
			got, want := encoded(t, turn.Turn(picture), Upright, options), encoded(t, picture, turn, options)
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("%T in orientation %d: value %d is %v, want %v", picture, turn+1, i, got[i], want[i])
				}
			}
		}
	}
}
