package pixels

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"golang.org/x/image/draw"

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

// veiled returns a picture with every degree of transparency.
func veiled(r image.Rectangle) *image.NRGBA {
	picture := frames(r)["NRGBA"].(*image.NRGBA)
	for i := 3; i < len(picture.Pix); i += 4 {
		picture.Pix[i] = byte(i / 29)
	}
	return picture
}

func encoded(t *testing.T, picture image.Image, turn Orientation, o data.Options) []float32 {
	t.Helper()
	dst := slices.Repeat([]float32{-9}, data.Size(o.Shape))
	if err := Encode(dst, picture, turn, data.NewEncoding(o)); err != nil {
		t.Fatal(err)
	}
	return dst
}

// farthest returns the largest difference, in 8-bit levels.
func farthest(a, b []float32) (levels float64) {
	for i := range a {
		levels = max(levels, math.Round(255*math.Abs(float64(a[i]-b[i]))))
	}
	return levels
}

func TestScalingIsThatOfABilinearKernel(t *testing.T) {
	for _, c := range []struct {
		from    image.Rectangle
		to      image.Point
		allowed float64
	}{
		{image.Rect(0, 0, 41, 30), image.Pt(41, 30), 0},
		{image.Rect(3, 5, 90, 70), image.Pt(32, 20), 0},
		{image.Rect(0, 0, 9, 7), image.Pt(20, 31), 0},
		{image.Rect(0, 0, 300, 200), image.Pt(100, 64), 1},
		{image.Rect(7, 3, 310, 150), image.Pt(53, 200), 1},
		{image.Rect(-5, -3, 250, 160), image.Pt(300, 30), 1},
	} {
		for name, picture := range frames(c.from) {
			canvas := image.NewRGBA(image.Rectangle{Max: c.to})
			draw.BiLinear.Scale(canvas, canvas.Rect, picture, c.from, draw.Src, nil)
			o := data.Options{Shape: []int{3, c.to.Y, c.to.X}}
			allowed := c.allowed
			if _, ok := picture.(*image.YCbCr); ok {
				allowed *= 2 // its colours are rounded before they are scaled, too
			}
			if off := farthest(encoded(t, picture, Upright, o), encoded(t, canvas, Upright, o)); off > allowed {
				t.Errorf("%s, %v to %v: off by %v levels", name, c.from, c.to, off)
			}
		}
	}
}

func TestQuickScalingIsWithinALevelOfExact(t *testing.T) {
	r := image.Rect(1, 1, 402, 260)
	pictures := frames(r)
	premultiplied := image.NewRGBA(r)
	draw.Draw(premultiplied, r, veiled(r), r.Min, draw.Src)
	pictures["transparent"], pictures["premultiplied"], pictures["4:1:1"] = veiled(r), premultiplied, image.NewYCbCr(r, image.YCbCrSubsampleRatio411)
	pictures["tall"] = frames(image.Rect(0, 0, 2, 20_000))["Gray"]
	for name, picture := range pictures {
		for i, o := range []data.Options{
			{Shape: []int{3, 24, 24}},
			{Shape: []int{3, 1, 1}},
			{Shape: []int{3, 30, 100}, Resize: data.Crop, ChannelsLast: true, BGR: true},
			{Shape: []int{1, 90, 90}, Resize: data.Pad, Invert: true},
		} {
			f, err := newFrame(picture, Orientation(2*i), data.NewEncoding(o))
			if err != nil {
				t.Fatal(err)
			}
			values := data.Levels{White: data.White8, Span: 1}.Bytes()
			quick, exact := make([]float32, data.Size(o.Shape)), make([]float32, data.Size(o.Shape))
			renderQuickly(quick, picture, &f, &values)
			renderExactly(exact, picture, &f, data.White8, func(level uint64) float32 { return values[level] })
			allowed := 1.0
			if name == "transparent" || name == "premultiplied" {
				allowed++ // the exact colour and its alpha are rounded apart
			}
			if off := farthest(quick, exact); off > allowed {
				t.Errorf("%s, %+v: off by %v levels", name, o, off)
			}
		}
	}
}

func TestOrderAndRangeOfColours(t *testing.T) {
	for _, picture := range []draw.Image{
		image.NewRGBA(image.Rect(0, 0, 2, 1)), image.NewRGBA(image.Rect(0, 0, 8, 4)),
		image.NewRGBA(image.Rect(0, 0, 400, 200)), image.NewRGBA64(image.Rect(0, 0, 8, 4)),
	} {
		draw.Draw(picture, picture.Bounds(), image.NewUniform(color.RGBA{255, 51, 0, 255}), image.Point{}, draw.Src)
		for _, c := range []struct {
			options data.Options
			want    []float32
		}{
			{data.Options{Shape: []int{3, 1, 2}, BGR: true}, []float32{0, 0, .2, .2, 1, 1}},
			{data.Options{Shape: []int{3, 1, 2}, BGR: true, ChannelsLast: true, ByteRange: []float64{0, 255}}, []float32{0, 51, 255, 0, 51, 255}},
			{data.Options{Shape: []int{3, 2, 2}, Resize: data.Pad, ByteRange: []float64{-5, 5}}, []float32{5, 5, -5, -5, -3, -3, -5, -5, -5, -5, -5, -5}},
		} {
			if got := encoded(t, picture, Upright, c.options); !slices.Equal(got, c.want) {
				t.Errorf("%T of %v: got %v, want %v", picture, picture.Bounds(), got, c.want)
			}
		}
	}
}

func TestEncodeDoesNotAllocate(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools at random")
	}
	e := data.NewEncoding(data.Options{Shape: []int{3, 32, 32}, Resize: data.Pad})
	dst := make([]float32, e.Size())
	for _, r := range []image.Rectangle{image.Rect(0, 0, 32, 32), image.Rect(0, 0, 50, 40), image.Rect(0, 0, 320, 200)} {
		pictures := frames(r)
		pictures["Gray16"], pictures["Paletted"], pictures["CMYK"] = image.NewGray16(r), image.NewPaletted(r, color.Palette{color.White}), image.NewCMYK(r)
		for name, picture := range pictures {
			if count := testing.AllocsPerRun(5, func() { _ = Encode(dst, picture, Upright, e) }); count > 0 {
				t.Errorf("%s of %v: %v allocations", name, r, count)
			}
		}
	}
}

func BenchmarkEncode1080p(b *testing.B) {
	pictures := frames(image.Rect(0, 0, 1920, 1080))
	pictures["transparent"] = veiled(pictures["NRGBA"].Bounds())
	for _, name := range []string{"YCbCr420", "YCbCr444", "RGBA", "NRGBA", "transparent", "Gray"} {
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
