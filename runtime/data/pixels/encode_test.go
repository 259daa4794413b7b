package pixels

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"testing"

	"kiln/runtime/data"
)

// frames returns a scene in each type of picture that has a loop of its own. It has smooth parts,
// noise, and edges between colours so strong that subsampling takes them out of range.
func frames(r image.Rectangle) map[string]image.Image {
	random := rand.New(rand.NewPCG(1, 2))
	rgba, nrgba, grey := image.NewRGBA(r), image.NewNRGBA(r), image.NewGray(r)
	half, full := image.NewYCbCr(r, image.YCbCrSubsampleRatio420), image.NewYCbCr(r, image.YCbCrSubsampleRatio444)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			wave := func(period float64) byte {
				return byte(120 + 100*math.Sin(float64(x+2*y)/period) + 30*random.Float64())
			}
			c := color.RGBA{wave(31), wave(47), wave(83), 255}
			if (x/37+y/23)%5 == 0 {
				c = color.RGBA{255, byte(x / 3 % 2 * 255), byte(y / 5 % 2 * 255), 255}
			}
			rgba.SetRGBA(x, y, c)
			for _, p := range []*image.YCbCr{half, full} {
				p.Y[p.YOffset(x, y)], p.Cb[p.COffset(x, y)], p.Cr[p.COffset(x, y)] = color.RGBToYCbCr(c.R, c.G, c.B)
			}
		}
	}
	copy(nrgba.Pix, rgba.Pix)
	draw.Draw(grey, r, rgba, r.Min, draw.Src)
	return map[string]image.Image{"RGBA": rgba, "NRGBA": nrgba, "Gray": grey, "YCbCr420": half, "YCbCr444": full}
}

func BenchmarkEncode1080p(b *testing.B) {
	pictures := frames(image.Rect(0, 0, 1920, 1080))
	for _, name := range []string{"YCbCr420", "YCbCr444", "RGBA", "NRGBA", "Gray"} {
		for _, side := range []int{224, 640} {
			for _, resize := range []data.Resize{data.Stretch, data.Crop, data.Pad} {
				b.Run(fmt.Sprint(name, "/", side, "/", resize), func(b *testing.B) {
					e := data.NewEncoding(data.Options{Shape: []int{3, side, side}, Resize: resize})
					dst := make([]float32, e.Size())
					encode := func() {
						if err := Encode(dst, pictures[name], Upright, e); err != nil {
							b.Fatal(err)
						}
					}
					encode()
					b.ReportAllocs()
					for b.Loop() {
						encode()
					}
				})
			}
		}
	}
}
