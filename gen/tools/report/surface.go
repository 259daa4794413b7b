package report

import (
	"fmt"
	"math"

	"kiln/gen/check/oracle"
	"kiln/gen/tools/report/chart"
	"kiln/runtime/weights"
)

// coordinate is one trainable value.
type coordinate struct {
	tensor string
	index  int
}

func (c coordinate) in(tensors weights.Tensors) float64 {
	return float64(tensors[c.tensor].Data[c.index])
}

func (c coordinate) name(tensors weights.Tensors) string {
	if len(tensors[c.tensor].Data) == 1 {
		return c.tensor
	}
	return fmt.Sprintf("%s[%d]", c.tensor, c.index)
}

// coordinates returns the network's trainable values if there are exactly two.
func (s *study) coordinates() (x, y coordinate, ok bool) {
	var all []coordinate
	for _, p := range s.Net.Parameters() {
		for i := 0; p.Trainable && i < p.Shape.Size() && len(all) <= 2; i++ {
			all = append(all, coordinate{p.Name, i})
		}
	}
	if len(all) != 2 {
		return x, y, false
	}
	return all[0], all[1], true
}

// errorSurface draws the training loss over both parameters, with the path that descent took.
func (s *study) errorSurface() []figure {
	x, y, ok := s.coordinates()
	if !ok || s.start.Weights == nil || s.training.Maps != nil {
		return nil
	}
	xs, ys := []float64{x.in(s.start.Weights)}, []float64{y.in(s.start.Weights)}
	for _, epoch := range s.epochs {
		if epoch.Weights != nil {
			xs, ys = append(xs, x.in(epoch.Weights)), append(ys, y.in(epoch.Weights))
		}
	}
	path := make([]chart.Point, len(xs))
	for i := range path {
		path[i] = chart.Point{X: xs[i], Y: ys[i]}
	}
	// Both axes get the longer one's margin, so that a straight path does not fill the view.
	across, up := chart.SpanOf(xs), chart.SpanOf(ys)
	margin := max(across.High-across.Low, up.High-up.Low, 0.5) / 2
	field := chart.Field{
		X:    chart.Span{Low: across.Low - margin, High: across.High + margin},
		Y:    chart.Span{Low: up.Low - margin, High: up.High + margin},
		Side: 240,
	}
	roots := s.rootLosses(x, y, field.Cells())
	span := chart.SpanOf(roots)

	const bands = 14
	band := func(cell int) int { return min(int(bands*span.Share(roots[cell])), bands-1) }
	c := chart.New(x.name(s.tensors), y.name(s.tensors))
	c.Regions(field, func(cell int) colour { return chart.Faded(chart.Series(0), 0.7*float64(band(cell))/bands) }, band)
	c.Line(chart.Series(1), path)
	c.Dots(chart.Series(1), path[:min(len(path), 100)])
	c.Dots(chart.Series(2), path[:1])
	c.Dots(chart.Ink, []chart.Point{{X: x.in(s.tensors), Y: y.in(s.tensors)}})
	c.Key("start", chart.Series(2))
	c.Key("after each epoch", chart.Series(1))
	c.Key("kept", chart.Ink)
	note := fmt.Sprintf("The training loss for every pair of values, from %s (clear) to %s (deepest blue).", number(span.Low*span.Low), number(span.High*span.High))
	return []figure{{Title: "Error surface", Note: note, Chart: c}}
}

// rootLosses returns the loss's square root, whose contours are evenly spaced round a minimum.
func (s *study) rootLosses(x, y coordinate, at []chart.Point) []float64 {
	const mostSamples = 200
	var inputs []float64
	var targets oracle.Targets
	set, outputs := s.training, s.model.OutputSize()
	for _, row := range chart.Thin(set.rows, mostSamples) {
		inputs = append(inputs, oracle.Float64s(set.sample(int(row)))...)
		if set.Labels != nil {
			targets.Classes = append(targets.Classes, int(set.Labels[row]))
		} else {
			targets.Values = append(targets.Values, oracle.Float64s(set.Targets[int(row)*outputs:][:outputs])...)
		}
	}
	tensors, roots := oracle.Widen(s.tensors), make([]float64, len(at))
	for i, point := range at {
		tensors[x.tensor][x.index], tensors[y.tensor][y.index] = point.X, point.Y
		loss, _ := oracle.Forward(s.Net, tensors, inputs, oracle.Options{}).Loss(targets)
		roots[i] = math.Sqrt(max(loss, 0))
	}
	return roots
}
