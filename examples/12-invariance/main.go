// Dense and convolutional networks read digits that are shifted, turned and resized.
package main

import (
	"fmt"
	"strings"

	"kiln/examples/internal/digits"
	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

const (
	seeds        = 3
	testDigits   = 2000
	augmentation = "data: {augment: {shift: 3, rotate: 20, scale: 0.2}}\nloss:"
)

var changes = []struct {
	title, unit string
	amounts     []float64
	move        func(amount float64) digits.Move
}{
	{"Shift", "pixels to the right", []float64{-6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6}, func(a float64) digits.Move { return digits.Move{Right: a, Zoom: 1} }},
	{"Rotation", "degrees clockwise", []float64{-60, -45, -30, -15, 0, 15, 30, 45, 60}, func(a float64) digits.Move { return digits.Move{Degrees: a, Zoom: 1} }},
	{"Scale", "size", []float64{0.5, 0.6, 0.7, 0.85, 1, 1.15, 1.3, 1.5}, func(a float64) digits.Move { return digits.Move{Zoom: a} }},
}

var tabulated = []digits.Move{{Zoom: 1}, {Right: 3, Zoom: 1}, {Right: 6, Zoom: 1}, {Degrees: 30, Zoom: 1}, {Zoom: 0.7}}

func main() {
	_, test := digits.MNIST()
	test = test.Sample(testDigits, 0)
	folders := map[digits.Move]string{}
	for _, change := range changes {
		for _, m := range lab.Map(change.amounts, change.move) {
			folders[m] = test.Moved(m).SaveTest(fmt.Sprintf("right%g-turn%g-zoom%g", m.Right, m.Degrees, m.Zoom))
		}
	}

	table := lab.NewTable("network | unchanged | 3 pixels right | 6 pixels right | turned 30° | 0.7 of the size")
	var panels []figure.Plot
	for _, change := range changes {
		panel := figure.New(change.title, change.unit, "accuracy, %")
		panel.Y.Min, panel.Y.Max, panel.Legend.Top = 0, 100, false
		panels = append(panels, panel)
	}
	for colour, network := range []string{"dense", "conv"} {
		spec := network + ".yaml"
		runs := lab.TrainSeeds([]string{spec, lab.Variant(spec, network+"-augmented", "loss:", augmentation)}, seeds, digits.MNISTFolder)
		// A built binary takes any weights of its network, and starts faster than `kiln eval`.
		binary := lab.Out("%s.exe", network)
		lab.Kiln("build", spec, "--weights", runs[0][0].Weights, "-o", binary)

		for i, name := range []string{network, network + ", augmented"} {
			accuracies := map[digits.Move][]float64{}
			for m, folder := range folders {
				accuracies[m] = lab.Map(runs[i], func(r lab.Run) float64 {
					return 100 * lab.Accuracy(lab.Exec(binary, "eval", folder, "--weights", r.Weights, "--json"))
				})
			}
			cells := lab.Map(tabulated, func(m digits.Move) string { return lab.Spread(accuracies[m], 1) + "%" })
			table.Row("%s | %s", name, strings.Join(cells, " | "))
			for k, change := range changes {
				series := figure.Series{Colour: colour, Dashed: i == 1}
				if change.title == "Scale" { // the panel with room for a legend
					series.Name = name
				}
				curves := lab.Map(change.amounts, func(a float64) []float64 { return accuracies[change.move(a)] })
				panels[k].Band(series, change.amounts, lab.Transpose(curves))
			}
		}
	}
	lab.Publish(table)
	figure.Save(3, panels...)
}
