package digits

import (
	"image"
	"image/color"
	"testing"
)

func TestMoves(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 9, 9))
	picture.SetGray(6, 4, color.Gray{Y: 255})
	for move, want := range map[Move]image.Point{
		{Zoom: 1}: {6, 4}, {Right: -3, Zoom: 1}: {3, 4}, {Degrees: 90, Zoom: 1}: {4, 6}, {Zoom: 2}: {8, 4},
	} {
		if got := (Set{{Picture: picture}}).Moved(move)[0].Picture.GrayAt(want.X, want.Y).Y; got < 254 {
			t.Errorf("%+v: the pixel at %v is %d, want white", move, want, got)
		}
	}
}
