// Package figure draws an experiment's figure: a grid of plots in one picture.
package figure

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"kiln/examples/internal/lab"
)

const (
	width, rowHeight = 760, 250 // in points
	dotsPerInch      = 120
)

// Plot is one panel of a figure.
type Plot struct{ *plot.Plot }

// New starts a panel, with its legend at the top right.
func New(title, x, y string) Plot {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	p.Title.Padding = 6
	p.X.Label.TextStyle.Font.Size, p.Y.Label.TextStyle.Font.Size, p.Legend.TextStyle.Font.Size = 11, 11, 10
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(evenTicks), plot.TickerFunc(evenTicks)
	p.Legend.Top, p.Legend.Padding = true, 2
	return Plot{p}
}

// Sheet is a panel of small pictures of one size, in rows of so many.
func Sheet(title string, columns int, pictures []image.Image) Plot {
	const gap = 0.06
	p := New(title, "", "")
	p.HideAxes()
	for i, picture := range pictures {
		x, y := float64(i%columns), -float64(i/columns)
		p.Add(plotter.NewImage(picture, x, y, x+1-gap, y+1-gap))
	}
	return p
}

var colours = []color.NRGBA{
	{31, 119, 180, 255}, {230, 115, 20, 255}, {34, 150, 94, 255}, {204, 51, 74, 255}, {140, 96, 200, 255}, {120, 120, 120, 255},
}

// Save draws panels, in rows of so many, into figure.png.
func Save(columns int, panels ...Plot) {
	rows := slices.Collect(slices.Chunk(panels, columns))
	picture := vgimg.NewWith(vgimg.UseWH(width, vg.Length(rowHeight*len(rows))), vgimg.UseDPI(dotsPerInch))
	tiles := draw.Tiles{Rows: len(rows), Cols: columns, PadX: 18, PadY: 14, PadTop: 6, PadBottom: 6, PadLeft: 6, PadRight: 10}
	for y, row := range rows {
		for x, panel := range row {
			lab.Check(errors.Join(fitLogarithmic(&panel.X), fitLogarithmic(&panel.Y)))
			panel.Draw(tiles.At(draw.New(picture), x, y))
		}
	}
	var file bytes.Buffer
	lab.Must(vgimg.PngCanvas{Canvas: picture}.WriteTo(&file))
	lab.Write("figure.png", file.Bytes())
}
