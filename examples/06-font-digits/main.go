// A network with hidden layers reads digits in fonts that it has not seen.
package main

import (
	"slices"

	"kiln/examples/internal/digits/fonts"
	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

const (
	spec  = "digits.yaml"
	seeds = 10
)

func main() {
	train, test := fonts.Render(fonts.Training, 4, 1), fonts.Render(fonts.Test, 2, 2)
	data := train.SaveTraining("digits")
	test.SaveTest("digits")

	deep := lab.Variant(spec, "deep", "  - flatten\n", "  - flatten\n  - dense: {units: 40, activation: sigmoid}\n")
	smallStart := []string{"init: normal", "init: {normal: {std: 0.1}}"}
	cases := []struct{ name, spec, reference string }{
		{"256-20-10", spec, "98%, 92%"},
		{"256-40-20-10", deep, "99%, 94%"},
		{"256-20-10, deviation 0.1", lab.Variant(spec, "small", smallStart...), ""},
		{"256-40-20-10, deviation 0.1", lab.Variant(deep, "deep-small", smallStart...), ""},
	}

	table := lab.NewTable("network | training | test | reference | seeds that learn all ten digits | their test")
	curves := figure.New("Mistakes in training", "epoch", "error, %")
	for i, c := range cases {
		runs := lab.TrainSeeds([]string{c.spec}, seeds, data)[0]
		sound := slices.DeleteFunc(slices.Clone(runs), func(r lab.Run) bool { return r.Unlearned(data) > 0 })
		table.Row("%s | %s | %s | %s | %d of %d | %s", c.name, lab.Percent(lab.Finals(runs, lab.TrainingAccuracy), 1),
			lab.Percent(lab.TestAccuracies(runs), 1), c.reference, len(sound), seeds, lab.Percent(lab.TestAccuracies(sound), 1))
		curves.Epochs(figure.Series{Name: c.name, Colour: i}, runs, lab.TrainingError)
	}
	lab.Publish(table)
	figure.Save(3, figure.Sheet("Training digits", 8, train.Sample(64, 0).Pictures()), figure.Sheet("Test digits", 8, test.Sample(64, 0).Pictures()), curves)
}
