// How the test error falls as the training set grows.
package main

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"kiln/examples/internal/digits"
	"kiln/examples/internal/figure"
	"kiln/examples/internal/lab"
)

const (
	seeds = 3
	// A small set gets more epochs, so that it too is learned.
	leastEpochs, leastSamplesSeen = 4, 30_000
)

var (
	sizes    = []float64{100, 300, 1000, 3000, 10_000, 30_000, 60_000}
	networks = []string{"dense", "conv"}
)

func main() {
	train, test := digits.MNIST()
	testFolder := test.SaveTest("test")
	var errors [][][]float64 // by size, network and seed
	for _, size := range sizes {
		var folders []string
		for seed := range seeds {
			folders = append(folders, train.Sample(int(size), seed).SaveTraining(fmt.Sprintf("digits%g-%d", size, seed)))
		}
		epochs := max(leastEpochs, leastSamplesSeen/int(size))
		errors = append(errors, lab.Grid(networks, seeds, func(network string, seed int) float64 {
			spec, tag := "../12-invariance/"+network+".yaml", fmt.Sprintf("%g-%d", size, seed)
			return lab.Error(lab.Train(spec, folders[seed], tag, "--test", testFolder, "--seed", seed, "--epochs", epochs).TestAccuracy)
		}))
	}

	table := lab.NewTable("training digits | test error, dense | test error, conv")
	for i, size := range sizes {
		table.Row("%g | %s%% | %s%%", size, lab.Spread(errors[i][0], 2), lab.Spread(errors[i][1], 2))
	}
	fits := lab.NewTable("network | R² of accuracy against n | against log n | of log error against log n | exponent")
	linear := figure.New("On plain axes", "training digits", "test accuracy, %")
	linear.Legend.Top = false
	logarithmic := figure.New("On logarithmic axes", "training digits", "test error, %").LogX().LogY()
	for k, network := range networks {
		bySeed := lab.Transpose(lab.Map(errors, func(e [][]float64) []float64 { return e[k] }))
		n, e := slices.Repeat(sizes, seeds), slices.Concat(bySeed...)
		logN, logE := lab.Map(n, math.Log), lab.Map(e, math.Log)
		_, exponent := stat.LinearRegression(logN, logE, nil, false)
		fits.Row("%s | %.2f | %.2f | %.3f | %.2f", network, explained(n, e), explained(logN, e), explained(logN, logE), exponent)

		series := figure.Series{Name: network, Colour: k}
		logarithmic.Band(series, sizes, bySeed)
		linear.Band(series, sizes, lab.Map(bySeed, func(curve []float64) []float64 {
			return lab.Map(curve, func(e float64) float64 { return 100 - e })
		}))
	}
	lab.Publish(table, fits)
	figure.Save(2, linear, logarithmic)
}

// explained is the share of y's variance that a straight line in x accounts for.
func explained(x, y []float64) float64 { return math.Pow(stat.Correlation(x, y, nil), 2) }
