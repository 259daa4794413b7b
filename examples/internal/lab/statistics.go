package lab

import (
	"fmt"

	"gonum.org/v1/gonum/stat"
)

// Map applies a function to each item.
func Map[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// Percent gives the mean and the standard deviation of shares, such as "97.1 ± 0.2%".
func Percent(shares []float64, decimals int) string {
	return Spread(Map(shares, func(s float64) float64 { return 100 * s }), decimals) + "%"
}

// Spread gives the mean and the standard deviation of values.
func Spread(values []float64, decimals int) string {
	mean, deviation := stat.MeanStdDev(values, nil)
	return fmt.Sprintf("%.*f ± %.*f", decimals, mean, decimals, deviation)
}

// TestAccuracies returns each run's accuracy on the test set.
func TestAccuracies(runs []Run) []float64 {
	return Map(runs, func(r Run) float64 { return r.TestAccuracy })
}

// Seconds gives the mean and the standard deviation of the runs' processor time.
func Seconds(runs []Run) string {
	return Spread(Map(runs, func(r Run) float64 { return r.Seconds }), 0)
}

// Curves returns a value for each epoch of each run.
func Curves(runs []Run, value func(Epoch) float64) [][]float64 {
	return Map(runs, func(r Run) []float64 { return Map(r.Epochs, value) })
}

// Finals returns a value from the last epoch of each run.
func Finals(runs []Run, value func(Epoch) float64) []float64 {
	return Map(runs, func(r Run) float64 { return value(r.Last()) })
}

// Values of an epoch, for Curves and Finals. Errors are in percent.
var (
	Loss             = func(e Epoch) float64 { return e.Loss }
	ValidationLoss   = func(e Epoch) float64 { return e.ValidationLoss }
	TrainingAccuracy = func(e Epoch) float64 { return e.Accuracy }
	TrainingError    = func(e Epoch) float64 { return Error(e.Accuracy) }
	ValidationError  = func(e Epoch) float64 { return Error(e.ValidationAccuracy) }
)

// Error turns an accuracy from 0 to 1 into an error in percent.
func Error(accuracy float64) float64 { return 100 * (1 - accuracy) }

// Transpose exchanges rows and columns.
func Transpose(rows [][]float64) [][]float64 {
	columns := make([][]float64, len(rows[0]))
	for i := range columns {
		columns[i] = Map(rows, func(row []float64) float64 { return row[i] })
	}
	return columns
}
