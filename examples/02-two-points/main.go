// One neuron passes through two points, and algebra checks the answer.
package main

import (
	"math"

	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
	"kiln/examples/internal/neuron"
)

const spec, data = "neuron.yaml", "points.csv"

func main() {
	points := neuron.ReadPoints(data)
	steps := []int{1, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 30, 50, 100, 200, 1000}
	path := neuron.Path(spec, data, lab.SetWeights(spec, "start.txt"), steps)

	table := lab.NewTable(" | w | b")
	for i, step := range steps {
		if step == 10 || step >= 100 {
			table.Row("kiln, %d steps | %.5f | %.5f", step, path[i+1].W, path[i+1].B)
		}
	}
	exact := solve(points)
	table.Row("algebra | %.5f | %.5f", exact.W, exact.B)
	table.Row("reference | -0.10275 | 0.49794")
	lab.Publish(table)

	surface := points.Surface("The descent", [2]float64{-0.8, 1.2}, [2]float64{-0.3, 1.3})
	neuron.DrawPath(surface, path)
	figure.Save(2, points.Fit(path), surface)
}

func solve(p neuron.Points) neuron.Neuron {
	z := lab.Map(p.Target, func(t float64) float64 { return math.Log(t / (1 - t)) })
	w := (z[1] - z[0]) / (p.X[1] - p.X[0])
	return neuron.Neuron{W: w, B: z[0] - w*p.X[0]}
}
