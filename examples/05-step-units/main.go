// Step units compute logic with set weights, but only smooth units can learn it.
package main

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

const (
	seeds = 20
	cells = 150 // along each side of a plot
	// Below this loss, no output can be on the wrong side of one half.
	solvedLoss = 0.5 * 0.5 / 2 / 4
)

var square = [2]float64{-0.25, 1.25}

func main() {
	grid := writeGrid()
	gates := lab.NewTable("gate | 0, 0 | 0, 1 | 1, 0 | 1, 1")
	var panels []figure.Plot
	for _, gate := range [][2]string{{"and", "gate.yaml"}, {"or", "gate.yaml"}, {"nand", "gate.yaml"}, {"xor", "xor.yaml"}} {
		name, spec := strings.ToUpper(gate[0]), gate[1]
		weights := lab.SetWeights(spec, gate[0]+".txt")
		y := lab.Predict(spec, weights, "inputs.csv")
		gates.Row("%s | %g | %g | %g | %g", name, y[0], y[1], y[2], y[3])
		panels = append(panels, region(name+", set by hand", lab.Predict(spec, weights, grid)))
	}

	refusal, err := lab.Command("kiln", "train", "xor.yaml", "--data", "xor.csv", "-o", lab.Out("step.safetensors")).CombinedOutput()
	if err == nil {
		log.Fatal("kiln trained through a step")
	}

	names := []string{"no hidden layer", "2 hidden units", "4 hidden units"}
	smooth := lab.Variant("xor.yaml", "smooth", "step", "sigmoid")
	runs := lab.TrainSeeds([]string{
		lab.Variant(smooth, "single", "  - dense: {name: hidden, units: 2, activation: sigmoid}\n", ""),
		smooth,
		lab.Variant(smooth, "wide", "units: 2", "units: 4"),
	}, seeds, "xor.csv")
	learned := lab.NewTable("sigmoid units | seeds that learn XOR | lowest loss | highest loss")
	for i, name := range names {
		losses := lab.Finals(runs[i], lab.Loss)
		solved := slices.DeleteFunc(slices.Clone(losses), func(loss float64) bool { return loss >= solvedLoss })
		learned.Row("%s | %d of %d | %.4f | %.4f", name, len(solved), seeds, slices.Min(losses), slices.Max(losses))
	}
	lab.Publish(gates, "Training `xor.yaml` as it is:", "```\n"+string(refusal)+"```", learned)

	losses := lab.Finals(runs[1], lab.Loss)
	for i, loss := range []float64{slices.Min(losses), slices.Max(losses)} {
		title := fmt.Sprintf("2 sigmoid hidden units, %s seed", []string{"best", "worst"}[i])
		panels = append(panels, region(title, lab.Predict(smooth, runs[1][slices.Index(losses, loss)].Weights, grid)))
	}
	figure.Save(3, panels...)
}

func writeGrid() string {
	table := []byte("a,b\n")
	for _, b := range figure.Span(square[1], square[0], cells) {
		for _, a := range figure.Span(square[0], square[1], cells) {
			table = fmt.Appendf(table, "%.4f,%.4f\n", a, b)
		}
	}
	return lab.Write(lab.Out("grid.csv"), table)
}

func region(title string, outputs []float64) figure.Plot {
	plot := figure.New(title, "a", "b")
	plot.Field(square, square, cells, outputs)
	corners := lab.ReadColumns("inputs.csv")
	plot.Dots(figure.Series{Colour: 1}, 4, corners[0], corners[1])
	return plot
}
