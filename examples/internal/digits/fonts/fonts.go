// Package fonts renders 16x16 digits from fonts.
package fonts

import (
	"image"
	"math/rand/v2"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"kiln/examples/internal/digits"
	"kiln/examples/internal/lab"
)

// Sizes in pixels.
const (
	Side              = 16
	shortest, tallest = 11, 14
	mostOffCentre     = 1
)

// Render draws the ten digits so many times in each face, each at its own size and place.
func Render(faces [][]byte, times int, seed uint64) digits.Set {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	place := func() float64 { return Side/2 + between(-mostOffCentre, mostOffCentre) }
	var set digits.Set
	for _, file := range faces {
		face := lab.Must(opentype.Parse(file))
		for i := range 10 * times {
			label := byte(i % 10)
			picture := draw(face, string('0'+rune(label)), between(shortest, tallest), place(), place())
			set = append(set, digits.Digit{Picture: picture, Label: label})
		}
	}
	return set
}

// draw renders text so that its ink has the given height and centre.
func draw(face *opentype.Font, text string, height, x, y float64) *image.Gray {
	sized := func(size float64) font.Face {
		return lab.Must(opentype.NewFace(face, &opentype.FaceOptions{Size: size, DPI: 72}))
	}
	const trialSize = 100
	ink, _ := font.BoundString(sized(trialSize), text)
	picture := image.NewGray(image.Rect(0, 0, Side, Side))
	pen := font.Drawer{Dst: picture, Src: image.White, Face: sized(trialSize * height * 64 / float64(ink.Max.Y-ink.Min.Y))}
	ink, _ = pen.BoundString(text)
	pen.Dot = fixed.Point26_6{X: fixed.Int26_6(64 * x), Y: fixed.Int26_6(64 * y)}.Sub(ink.Min.Add(ink.Max).Div(fixed.I(2)))
	pen.DrawString(text)
	return picture
}
