// One neuron with five inputs learns four rows, in three stages of falling rate.
package main

import (
	"fmt"
	"strings"

	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

const (
	spec, data = "neuron.yaml", "rows.csv"
	seeds      = 5
)

func main() {
	rates := []string{"0.3", "0.2", "0.1"}
	specs := lab.Map(rates, func(rate string) string { return lab.Variant(spec, "rate"+rate, "lr: 0.3", "lr: "+rate) })
	fresh := lab.TrainSeeds(specs, seeds, data)

	// Each stage starts from the weights of the one before.
	staged := lab.Grid(fresh[:1], seeds, func(first []lab.Run, seed int) lab.Run {
		all := first[seed]
		for _, next := range specs[1:] {
			stage := lab.Train(next, data, fmt.Sprint("staged", seed), "--init", all.Weights)
			all.Weights, all.Epochs = stage.Weights, append(all.Epochs, stage.Epochs...)
		}
		return all
	})

	table := lab.NewTable("1,000 steps at | row 1 | row 2 | row 3 | row 4")
	loss := figure.New("The loss", "step", "loss").LogY()
	groups := append(staged, fresh...)
	for i, name := range append([]string{"0.3, then 0.2, then 0.1"}, rates...) {
		outputs := lab.Map(groups[i], func(r lab.Run) []float64 { return lab.Predict(spec, r.Weights, data) })
		cells := lab.Map(lab.Transpose(outputs), func(row []float64) string { return lab.Spread(row, 3) })
		table.Row("%s | %s", name, strings.Join(cells, " | "))
		loss.Epochs(figure.Series{Name: "rate " + name, Colour: i}, groups[i], lab.Loss)
	}
	table.Row("targets | 0.7 | 0.6 | 0.1 | 0.3")
	lab.Publish(table)
	figure.Save(1, loss)
}
