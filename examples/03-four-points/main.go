// One neuron cannot fit four points, and the rate decides how it nears the best fit.
package main

import (
	"fmt"

	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
	"kiln/examples/internal/neuron"
)

const spec, data = "neuron.yaml", "points.csv"

func main() {
	points := neuron.ReadPoints(data)
	start := lab.SetWeights(spec, "start.txt")
	// In pairs, so that a path that swings from side to side is seen to.
	steps := []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15, 16, 21, 22, 31, 32, 49, 50, 99, 100, 999, 1000}

	table := lab.NewTable(" | w | b | loss")
	row := func(name string, n neuron.Neuron) {
		table.Row("%s | %.3f | %.3f | %.5f", name, n.W, n.B, points.Loss(n))
	}
	loss := figure.New("The loss", "step", "loss").LogY()
	var panels []figure.Plot
	var best []neuron.Neuron
	for i, rate := range []float64{0.5, 3, 8} {
		name := fmt.Sprint("rate ", rate)
		variant := lab.Variant(spec, fmt.Sprint("rate", rate), "lr: 3", fmt.Sprint("lr: ", rate))
		path := neuron.Path(variant, data, start, steps)
		for k, step := range steps {
			if step == 100 || step == 1000 {
				row(fmt.Sprintf("%s, %d steps", name, step), path[k+1])
			}
		}
		surface := points.Surface("At "+name, [2]float64{-1.4, 1.2}, [2]float64{-0.2, 1.8})
		neuron.DrawPath(surface, path)
		panels = append(panels, surface)
		loss.Epochs(figure.Series{Name: name, Colour: i}, []lab.Run{lab.Train(variant, data, "curve", "--init", start, "--epochs", 60)}, lab.Loss)
		if rate == 3 {
			best = path
		}
	}
	row("reference: the minimum", neuron.Neuron{W: -0.408, B: 1.312})
	row("reference: the tutorial's stop", neuron.Neuron{W: -0.24, B: 1.14})
	lab.Publish(table)
	figure.Save(3, append(panels, points.Fit(best), loss)...)
}
