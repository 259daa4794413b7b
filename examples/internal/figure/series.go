package figure

import (
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"kiln/examples/internal/lab"
)

// Series says how to draw some data. One without a name stays out of the legend.
type Series struct {
	Name   string
	Colour int // from 0
	Dashed bool
}

// Count returns the numbers from 1 to n.
func Count(n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = float64(i + 1)
	}
	return numbers
}

// Span returns n evenly spaced numbers, of which there are at least two.
func Span(low, high float64, n int) []float64 { return floats.Span(make([]float64, n), low, high) }

func points(x, y []float64) plotter.XYs {
	joined := make(plotter.XYs, len(x))
	for i := range joined {
		joined[i] = plotter.XY{X: x[i], Y: y[i]}
	}
	return joined
}

// Line joins points. A lone one, which no line would show, is a dot.
func (p Plot) Line(s Series, x, y []float64) {
	if len(x) == 1 {
		p.Dots(s, 3, x, y)
		return
	}
	line := lab.Must(plotter.NewLine(points(x, y)))
	line.Color, line.Width = colours[s.Colour], 1.4
	if s.Dashed {
		line.Dashes = []vg.Length{4, 3}
	}
	p.Add(line)
	if s.Name != "" {
		p.Legend.Add(s.Name, line)
	}
}

// Dots marks points.
func (p Plot) Dots(s Series, radius vg.Length, x, y []float64) {
	dots := lab.Must(plotter.NewScatter(points(x, y)))
	dots.GlyphStyle = draw.GlyphStyle{Color: colours[s.Colour], Radius: radius, Shape: draw.CircleGlyph{}}
	p.Add(dots)
	if s.Name != "" {
		p.Legend.Add(s.Name, dots)
	}
}

// Band draws the mean of several curves, and shades from the lowest to the highest.
func (p Plot) Band(s Series, x []float64, curves [][]float64) {
	across := lab.Transpose(curves)
	back := points(x, lab.Map(across, floats.Max))
	slices.Reverse(back)
	shade := lab.Must(plotter.NewPolygon(append(points(x, lab.Map(across, floats.Min)), back...)))
	faint := colours[s.Colour]
	faint.A = 45
	shade.Color, shade.Width = faint, 0
	p.Add(shade)
	p.Line(s, x, lab.Map(across, func(values []float64) float64 { return stat.Mean(values, nil) }))
}

// Epochs is a Band of a value over the epochs of several runs.
func (p Plot) Epochs(s Series, runs []lab.Run, value func(lab.Epoch) float64) {
	p.Band(s, Count(len(runs[0].Epochs)), lab.Curves(runs, value))
}

// Field shades a rectangle, from white at 0 to blue at 1. The values are in rows, from the top.
func (p Plot) Field(x, y [2]float64, columns int, values []float64) {
	picture := image.NewNRGBA(image.Rect(0, 0, columns, len(values)/columns))
	for i, v := range values {
		picture.Set(i%columns, i/columns, color.NRGBA{uint8(255 - 125*v), uint8(255 - 85*v), uint8(255 - 45*v), 255})
	}
	p.Add(plotter.NewImage(picture, x[0], y[0], x[1], y[1]))
}
