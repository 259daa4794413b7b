// One neuron learns one point.
package main

import (
	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
	"kiln/examples/internal/neuron"
)

const spec, data = "neuron.yaml", "point.csv"

func main() {
	start := lab.SetWeights(spec, "start.txt")
	run := lab.Train(spec, data, "trained", "--init", start)
	trained := neuron.Read(run.Weights)

	table := lab.NewTable("after 100 steps | w | b | output")
	table.Row("kiln | %.4f | %.4f | %.4f", trained.W, trained.B, lab.Predict(spec, run.Weights, data)[0])
	table.Row("reference | 0.7241 | 1.1996 | 0.7375")
	lab.Publish(table)

	point := neuron.ReadPoints(data)
	path := append(neuron.Path(spec, data, start, []int{1, 2, 5, 10, 20, 50}), trained)
	surface := point.Surface("Steps 0, 1, 2, 5, 10, 20, 50 and 100", [2]float64{-0.5, 2}, [2]float64{-0.3, 1.8})
	neuron.DrawPath(surface, path)
	loss := figure.New("The loss", "step", "loss").LogY()
	loss.Epochs(figure.Series{}, []lab.Run{run}, lab.Loss)
	figure.Save(3, point.Fit(path), surface, loss)
}
