// A large network learns a small training set by heart.
package main

import (
	"slices"

	"kiln/examples/internal/digits"
	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

const (
	spec  = "plain.yaml"
	seeds = 5
)

func main() {
	train, _ := digits.MNIST()
	names := []string{"plain", "dropout 0.5", "weight decay 0.005"}
	runs := lab.TrainSeeds([]string{
		spec,
		lab.Variant(spec, "dropout", "rate: 0", "rate: 0.5"),
		lab.Variant(spec, "decay", "weight_decay: 0", "weight_decay: 0.005"),
	}, seeds, train.Sample(2500, 0).SaveTraining("digits"))

	table := lab.NewTable(" | training error | validation error | validation loss | lowest validation loss | in epoch")
	var losses, errors []figure.Plot
	for i, name := range names {
		curves := lab.Curves(runs[i], lab.ValidationLoss)
		lowest := lab.Map(curves, slices.Min)
		epochs := lab.Map(curves, func(c []float64) float64 { return float64(slices.Index(c, slices.Min(c)) + 1) })
		table.Row("%s | %s%% | %s%% | %s | %s | %s", name,
			lab.Spread(lab.Finals(runs[i], lab.TrainingError), 1), lab.Spread(lab.Finals(runs[i], lab.ValidationError), 1),
			lab.Spread(lab.Finals(runs[i], lab.ValidationLoss), 2), lab.Spread(lowest, 2), lab.Spread(epochs, 0))
		losses = append(losses, gap(figure.New(name, "epoch", "loss"), runs[i], lab.Loss, lab.ValidationLoss, 1.2))
		errors = append(errors, gap(figure.New("", "epoch", "error, %"), runs[i], lab.TrainingError, lab.ValidationError, 30))
	}
	lab.Publish(table)
	figure.Save(3, append(losses, errors...)...)
}

func gap(plot figure.Plot, runs []lab.Run, training, validation func(lab.Epoch) float64, top float64) figure.Plot {
	plot.Epochs(figure.Series{Name: "validation", Colour: 1}, runs, validation)
	plot.Epochs(figure.Series{Name: "training"}, runs, training)
	plot.Y.Min, plot.Y.Max = 0, top
	return plot
}
