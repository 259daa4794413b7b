// LeNet-5 learns MNIST.
package main

import (
	"fmt"
	"image"

	"kiln/examples/internal/digits"
	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

const (
	spec  = "../../testdata/specs/lenet5.yaml"
	seeds = 3
	shown = 54
)

func main() {
	runs := lab.TrainSeeds([]string{spec}, seeds, digits.MNISTFolder)[0]
	table := lab.NewTable("training | test | processor seconds | reference")
	table.Row("%s | %s | %s | 99%%", lab.Percent(lab.Finals(runs, lab.TrainingAccuracy), 2), lab.Percent(lab.TestAccuracies(runs), 2), lab.Seconds(runs))
	lab.Publish(table)

	curves := figure.New("Mistakes in training", "epoch", "error, %").LogY()
	curves.Epochs(figure.Series{}, runs, lab.TrainingError)
	wrong := mistakes(runs[0])
	title := fmt.Sprintf("Seed 0 misreads %d of the 10,000 test digits, among them these", len(wrong))
	figure.Save(2, curves, figure.Sheet(title, 9, wrong[:min(len(wrong), shown)]))
}

func mistakes(run lab.Run) []image.Image {
	_, test := digits.MNIST()
	output := lab.Kiln("predict", spec, "--weights", run.Weights, digits.MNISTFolder+"/t10k-images-idx3-ubyte.gz", "--json")
	var wrong digits.Set
	for i, prediction := range lab.Lines[struct{ Label string }](output) {
		if prediction.Label != fmt.Sprint(test[i].Label) {
			wrong = append(wrong, test[i])
		}
	}
	return wrong.Pictures()
}
