// Package neuron follows and draws a sigmoid neuron with one input.
package neuron

import (
	"fmt"
	"math"
	"slices"

	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

// Neuron is a weight and a bias.
type Neuron struct{ W, B float64 }

// Output is the neuron's answer to an input.
func (n Neuron) Output(x float64) float64 { return 1 / (1 + math.Exp(-(n.W*x + n.B))) }

// Points are samples.
type Points struct{ X, Target []float64 }

// ReadPoints reads a table of inputs and targets.
func ReadPoints(path string) Points {
	columns := lab.ReadColumns(path)
	return Points{columns[0], columns[1]}
}

// Loss is kiln's squared_error.
func (p Points) Loss(n Neuron) float64 {
	sum := 0.0
	for i, x := range p.X {
		sum += math.Pow(n.Output(x)-p.Target[i], 2) / 2
	}
	return sum / float64(len(p.X))
}

// Read returns the neuron in a weights file.
func Read(weights string) Neuron {
	w, b := lab.Dense(weights, "neuron")
	return Neuron{w[0][0], b[0]}
}

// Path returns the first weights, and those after each number of steps. It
// trains that many times, since kiln keeps only a run's last weights.
func Path(spec, data, start string, steps []int) []Neuron {
	after := lab.Grid(steps, 1, func(n, _ int) Neuron {
		return Read(lab.Train(spec, data, n, "--init", start, "--epochs", n).Weights)
	})
	return append([]Neuron{Read(start)}, slices.Concat(after...)...)
}

// Surface draws the loss over ranges of the weight and the bias, darker where it is higher.
func (p Points) Surface(title string, w, b [2]float64) figure.Plot {
	const cells, shades = 400, 14
	var heights []float64
	for _, bias := range figure.Span(b[1], b[0], cells) {
		for _, weight := range figure.Span(w[0], w[1], cells) {
			heights = append(heights, p.Loss(Neuron{weight, bias}))
		}
	}
	low, high := slices.Min(heights), slices.Max(heights)
	plot := figure.New(title, "weight", "bias")
	plot.Field(w, b, cells, lab.Map(heights, func(h float64) float64 {
		return math.Floor(shades*math.Sqrt((h-low)/(high-low))) / shades
	}))
	return plot
}

// DrawPath adds a descent to a surface.
func DrawPath(surface figure.Plot, path []Neuron) {
	w, b := lab.Map(path, func(n Neuron) float64 { return n.W }), lab.Map(path, func(n Neuron) float64 { return n.B })
	surface.Line(figure.Series{Colour: 3}, w, b)
	surface.Dots(figure.Series{Colour: 3}, 2, w, b)
}

// Fit draws the points, and the curves of the first and the last neuron of a path.
func (p Points) Fit(path []Neuron) figure.Plot {
	plot := figure.New("The neuron's curve", "input", "output")
	x := figure.Span(-5, 5, 100)
	for i, n := range []Neuron{path[0], path[len(path)-1]} {
		name := fmt.Sprintf("w %.3g, b %.3g", n.W, n.B)
		plot.Line(figure.Series{Name: name, Dashed: i == 0}, x, lab.Map(x, n.Output))
	}
	plot.Dots(figure.Series{Name: "targets", Colour: 1}, 4, p.X, p.Target)
	plot.Legend.Top = false
	return plot
}
