// Optimisers, losses and activations, each changed alone in one small network.
package main

import (
	"strings"

	"kiln/examples/internal/digits"
	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

const (
	spec  = "base.yaml"
	seeds = 5
	plain = "optimizer: sgd\n  lr: 0.1"
)

type choice struct {
	name    string
	changes []string
}

var comparisons = []struct {
	title   string
	choices []choice
}{
	{"optimiser", []choice{
		{"plain", nil},
		{"momentum", []string{plain, plain + "\n  momentum: 0.9"}},
		{"Nesterov", []string{plain, plain + "\n  momentum: 0.9\n  nesterov: true"}},
		{"Adagrad", []string{plain, "optimizer: adagrad\n  lr: 0.01"}},
		{"RMSprop", []string{plain, "optimizer: rmsprop\n  lr: 0.01"}},
		{"Adam", []string{plain, "optimizer: adam\n  lr: 0.001"}},
	}},
	{"loss", []choice{
		{"cross entropy", nil},
		{"squared error", []string{"units: 10}", "units: 10, activation: sigmoid}", "cross_entropy", "squared_error"}},
	}},
	{"activation", []choice{
		{"sigmoid", nil},
		{"tanh", []string{"sigmoid", "tanh"}},
		{"ReLU", []string{"sigmoid", "relu"}},
	}},
}

func main() {
	train, _ := digits.MNIST()
	data := train.Sample(10_000, 0).SaveTraining("digits")
	base := lab.TrainSeeds([]string{spec}, seeds, data)[0]

	table := lab.NewTable("change | to | validation error after 1 epoch | after 15 | training error after 15")
	var training, validation []figure.Plot
	for _, comparison := range comparisons {
		seen := figure.New("By "+comparison.title, "epoch", "training error, %")
		unseen := figure.New("", "epoch", "validation error, %").LogY()
		for i, c := range comparison.choices {
			runs := base
			if c.changes != nil {
				runs = lab.TrainSeeds([]string{lab.Variant(spec, strings.ReplaceAll(c.name, " ", "-"), c.changes...)}, seeds, data)[0]
			}
			errors := lab.Transpose(lab.Curves(runs, lab.ValidationError))
			table.Row("%s | %s | %s%% | %s%% | %s%%", comparison.title, c.name,
				lab.Spread(errors[0], 1), lab.Spread(errors[len(errors)-1], 1), lab.Spread(lab.Finals(runs, lab.TrainingError), 1))
			seen.Epochs(figure.Series{Name: c.name, Colour: i}, runs, lab.TrainingError)
			unseen.Epochs(figure.Series{Colour: i}, runs, lab.ValidationError)
		}
		training, validation = append(training, seen), append(validation, unseen)
	}
	lab.Publish(table)
	figure.Save(3, append(training, validation...)...)
}
