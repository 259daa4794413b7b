// Does each extra hidden unit help, or is that the luck of single runs?
package main

import (
	"fmt"
	"slices"

	"kiln/examples/internal/digits/fonts"
	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

const seeds = 20

func main() {
	every := func(faces [][]byte, n int) [][]byte {
		return lab.Map(slices.Collect(slices.Chunk(faces, n)), func(group [][]byte) []byte { return group[0] })
	}
	data := fonts.Render(every(fonts.Training, 2)[2:], 1, 1).SaveTraining("digits")
	fonts.Render(every(fonts.Test, 6), 1, 2).SaveTest("digits")

	units := []float64{10, 12, 15, 20}
	runs := lab.TrainSeeds(lab.Map(units, func(n float64) string {
		return lab.Variant("digits.yaml", fmt.Sprint("units", n), "units: 20", fmt.Sprint("units: ", n))
	}), seeds, data)

	table := lab.NewTable("hidden units | training | test | worst seed | best seed | reference")
	accuracies := lab.Map(runs, lab.TestAccuracies)
	for i, reference := range []int{85, 90, 95, 100} {
		table.Row("%g | %s | %s | %.0f%% | %.0f%% | %d%%", units[i], lab.Percent(lab.Finals(runs[i], lab.TrainingAccuracy), 0),
			lab.Percent(accuracies[i], 0), 100*slices.Min(accuracies[i]), 100*slices.Max(accuracies[i]), reference)
	}
	bySeed := lab.Transpose(accuracies)
	rising := slices.DeleteFunc(slices.Clone(bySeed), func(a []float64) bool { return !slices.IsSorted(a) || len(slices.Compact(slices.Clone(a))) < len(a) })
	lab.Publish(table, fmt.Sprintf("Accuracy rises with every increase in size for %d of the %d seeds.", len(rising), seeds))

	errors := lab.Map(bySeed, func(a []float64) []float64 { return lab.Map(a, lab.Error) })
	all := figure.New(fmt.Sprintf("The mean and the range of %d seeds", seeds), "hidden units", "test error, %")
	all.Band(figure.Series{}, units, errors)
	single := figure.New("The first five seeds", "hidden units", "test error, %")
	for seed, curve := range errors[:5] {
		single.Line(figure.Series{Colour: seed}, units, curve)
	}
	single.Y.Min, single.Y.Max = all.Y.Min, all.Y.Max
	figure.Save(2, single, all)
}
