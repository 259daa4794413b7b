package lab

import (
	"bytes"
	"encoding/csv"
	"os"
	"strconv"
)

// ReadColumns reads a CSV file of numbers under a header.
func ReadColumns(path string) [][]float64 {
	rows := Must(csv.NewReader(bytes.NewReader(Must(os.ReadFile(path)))).ReadAll())
	number := func(cell string) float64 { return Must(strconv.ParseFloat(cell, 64)) }
	return Transpose(Map(rows[1:], func(row []string) []float64 { return Map(row, number) }))
}
