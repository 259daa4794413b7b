package chart

import (
	"fmt"
	"html/template"
	"image/color"
	"sync"

	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/palette/moreland"
)

// Ink is drawn in the colour of the page's text.
var Ink = color.NRGBA{A: 255}

// series are mid tones, which stand out from white and from black.
var series = []color.NRGBA{
	{47, 127, 216, 255}, {226, 112, 26, 255}, {38, 158, 108, 255}, {214, 69, 93, 255}, {148, 103, 210, 255},
	{176, 142, 20, 255}, {24, 163, 184, 255}, {206, 96, 180, 255}, {150, 108, 82, 255}, {128, 136, 146, 255},
}

// Colours is how many series can be told apart.
const Colours = 10

// Series returns the colour of the nth series or class.
func Series(n int) color.NRGBA { return series[n%len(series)] }

// Faded returns a colour with an opacity from 0 to 1.
func Faded(colour color.Color, opacity float64) color.NRGBA {
	faded := color.NRGBAModel.Convert(colour).(color.NRGBA)
	faded.A = uint8(255 * opacity)
	return faded
}

// CSS writes a colour for a style sheet.
func CSS(colour color.Color) template.CSS {
	c := color.NRGBAModel.Convert(colour).(color.NRGBA)
	if c == Ink {
		return "currentColor"
	}
	return template.CSS(fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A))
}

// A Ramp gives a colour to each share from 0 to 1.
type Ramp func(share float64) color.Color

// The ramps.
var (
	Signed    = ramp(func() palette.ColorMap { return moreland.SmoothBlueRed() }) // blue, through white, to red
	Intensity = ramp(moreland.ExtendedBlackBody)                                  // black, through red, to white
)

func ramp(colourMap func() palette.ColorMap) Ramp {
	const steps = 257
	colours := sync.OnceValue(func() []color.Color { return colourMap().Palette(steps).Colors() })
	return func(share float64) color.Color { return colours()[int(share*(steps-1))] }
}
