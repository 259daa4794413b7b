package suggest

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"kiln/runtime/data/datatest"
)

func TestSixteenBitPicturesAreScaledToTheirOwnSpread(t *testing.T) {
	for channels, blue := range map[int]uint16{1: 0, 3: 60} {
		files := map[string][]byte{}
		for i := range 4 {
			picture := image.NewRGBA64(image.Rect(0, 0, 8, 8))
			for k := range 64 {
				level := uint16(30000 + i%2*100 + k%8)
				picture.SetRGBA64(k%8, k/8, color.RGBA64{level, level, level + blue, 0xffff})
			}
			files[fmt.Sprintf("class%d/%d.png", i%2, i)] = datatest.PNG(t, picture)
		}
		net, text := suggested(t, Request{Path: datatest.Folder(t, files)})
		if in := net.Input(); in.Shape[0] != channels || math.Abs(65535*in.Mean[0]-30053.5) > 1 || math.Abs(65535*in.Std[0]-50) > 1 {
			t.Errorf("want %d channels with a mean of 30053.5 levels and a deviation of 50, got:\n%s", channels, text)
		}
	}
}

func TestFineTuningReadsPicturesAsTheImportDoes(t *testing.T) {
	const imported = "input: {shape: [3, 8, 8]}\nlayers:\n  - conv: {filters: 4, kernel: 3}\n  - flatten\n  - dense: {units: 9}\n" +
		"data: {resize: pad, invert: true, channel_order: bgr, byte_range: [-1, 1]}\n"
	from := datatest.Folder(t, map[string][]byte{importedSpec: []byte(imported)})
	net, text := suggested(t, Request{Path: stripes(t, 2, 20, 20, 0, upright), From: from})
	if d := net.Data; d.Resize != "pad" || !d.Invert || !d.BGR || !slices.Equal(d.ByteRange, []float64{-1, 1}) {
		t.Errorf("got:\n%s", text)
	}
}
