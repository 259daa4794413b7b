// Package chart draws plots as SVG for a page that has a light and a dark
// theme: whatever is black, the page's style sheet turns into its own ink.
package chart

import (
	"bytes"
	"errors"
	"html/template"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	width, height = 390, 270 // in points
	maxPoints     = 2000     // in one series
)

// Point is a place in a chart.
type Point = plotter.XY

// Key explains a colour. The page sets it as text, so that long names wrap.
type Key struct {
	Name   string
	Colour template.CSS
}

// Chart is a plot that is being drawn. It keeps its first error for SVG.
type Chart struct {
	Keys []Key

	plot *plot.Plot
	err  error
}

// New starts a chart with the given axes.
func New(x, y string) *Chart {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = x, y
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 11}
		axis.Tick.Label.Font = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
		axis.Label.Padding = 4
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	return &Chart{plot: p}
}

// Key adds a colour to the legend.
func (c *Chart) Key(name string, colour color.Color) {
	c.Keys = append(c.Keys, Key{name, CSS(colour)})
}

// Line joins points.
func (c *Chart) Line(colour color.Color, points []Point) {
	if points = drawable(points); len(points) == 1 {
		c.Dots(colour, points)
	}
	c.line(draw.LineStyle{Color: colour, Width: 1.6}, points)
}

// Guide is a dashed line in the page's ink.
func (c *Chart) Guide(points ...Point) {
	c.line(draw.LineStyle{Color: Ink, Width: 0.8, Dashes: []vg.Length{4, 3}}, points)
}

func (c *Chart) line(style draw.LineStyle, points []Point) {
	if len(points) > 1 {
		c.plot.Add(&plotter.Line{XYs: points, LineStyle: style})
	}
}

// Dots marks points, in a size that suits their number.
func (c *Chart) Dots(colour color.Color, points []Point) {
	c.Marks(func(int) color.Color { return colour }, points)
}

// Marks is Dots with a colour for each point.
func (c *Chart) Marks(colour func(point int) color.Color, points []Point) {
	radius := vg.Length(min(max(20/math.Sqrt(float64(len(points))), 1.4), 4))
	dots, err := plotter.NewScatter(plotter.XYs(points))
	if c.err = errors.Join(c.err, err); err != nil {
		return
	}
	dots.GlyphStyleFunc = func(i int) draw.GlyphStyle {
		return draw.GlyphStyle{Color: colour(i), Radius: radius, Shape: draw.CircleGlyph{}}
	}
	c.plot.Add(dots)
}

// Backdrop stretches a picture over a rectangle.
func (c *Chart) Backdrop(picture image.Image, x, y Span) {
	c.plot.Add(plotter.NewImage(picture, x.Low, y.Low, x.High, y.High))
}

// Vertical draws a guide at x, across what has been drawn so far.
func (c *Chart) Vertical(x float64) {
	c.settle()
	c.Guide(Point{X: x, Y: c.plot.Y.Min}, Point{X: x, Y: c.plot.Y.Max})
}

// WholeX labels only whole numbers on the horizontal axis.
func (c *Chart) WholeX() {
	c.plot.X.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick {
		return slices.DeleteFunc(roundTicks(low, high), func(t plot.Tick) bool { return t.Value != math.Round(t.Value) })
	})
}

// LogYIfWide makes the vertical axis logarithmic if what has been drawn is
// positive and spans more than a factor of 30.
func (c *Chart) LogYIfWide() {
	if y := &c.plot.Y; y.Min > 0 && y.Max > 30*y.Min {
		y.Scale, y.Tick.Marker = plot.LogScale{}, plot.TickerFunc(decadeTicks)
		y.Min, y.Max = math.Pow(10, math.Floor(math.Log10(y.Min))), 1.1*y.Max
	}
}

// settle widens an empty or very narrow axis, which has no room for ticks.
func (c *Chart) settle() {
	for _, axis := range []*plot.Axis{&c.plot.X, &c.plot.Y} {
		span := Span{axis.Min, axis.Max}.Widened(0)
		axis.Min, axis.Max = span.Low, span.High
	}
}

// SVG returns the chart as an element for a page.
func (c *Chart) SVG() (template.HTML, error) {
	c.settle()
	canvas := vgsvg.New(width, height)
	c.plot.Draw(draw.Crop(draw.New(canvas), 2, -8, 2, -4))
	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil || c.err != nil {
		return "", errors.Join(c.err, err)
	}
	// The library escapes text. But it starts with an XML declaration, and does not tell images to stretch.
	element := out.Bytes()[bytes.Index(out.Bytes(), []byte("<svg")):]
	return template.HTML(bytes.ReplaceAll(element, []byte("<image "), []byte(`<image preserveAspectRatio="none" `))), nil
}

// drawable thins a long line, and leaves out points that are not finite.
func drawable(points []Point) []Point {
	return slices.DeleteFunc(Thin(points, maxPoints), func(p Point) bool { return plotter.CheckFloats(p.X, p.Y) != nil })
}

// Thin returns a copy of at most the given number of items, evenly spread from the first to the last.
func Thin[T any](items []T, most int) []T {
	kept := make([]T, min(len(items), most))
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/max(len(kept)-1, 1)]
	}
	return kept
}
