// A dense network learns MNIST, one digit at a time.
package main

import (
	"fmt"
	"slices"
	"strings"

	"kiln/examples/internal/digits"
	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

const spec = "dense.yaml"

func main() {
	wide := lab.Variant(spec, "wide", "units: 300", "units: 500", "units: 100", "units: 150")
	small := lab.Variant(spec, "small", "init: normal", "init: {normal: {std: 0.1}}")
	runs := slices.Concat(
		lab.TrainSeeds([]string{spec, wide}, 3, digits.MNISTFolder),
		lab.TrainSeeds([]string{small, "bold.yaml"}, 2, digits.MNISTFolder), // these vary far less
	)

	table := lab.NewTable("network | training | test | reference | digits not learned, by seed | processor seconds")
	curves := figure.New("Mistakes in training", "epoch", "error, %").LogY()
	curves.Legend.Top, curves.Legend.Left = false, true
	for i, c := range []struct{ name, reference string }{
		{"300-100", "96%, in 8 hours"}, {"500-150", "97%"}, {"300-100, deviation 0.1", ""}, {"the same, rates times 10", ""},
	} {
		unlearned := lab.Map(runs[i], func(r lab.Run) string { return fmt.Sprint(r.Unlearned(digits.MNISTFolder)) })
		table.Row("%s | %s | %s | %s | %s | %s", c.name, lab.Percent(lab.Finals(runs[i], lab.TrainingAccuracy), 1),
			lab.Percent(lab.TestAccuracies(runs[i]), 1), c.reference, strings.Join(unlearned, ", "), lab.Seconds(runs[i]))
		curves.Epochs(figure.Series{Name: c.name, Colour: i}, runs[i], lab.TrainingError)
	}
	lab.Publish(table)
	figure.Save(1, curves)
}
