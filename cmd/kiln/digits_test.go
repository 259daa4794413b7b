package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
)

func TestTargetsWithALargeOffsetKeepTheirDigits(t *testing.T) {
	table := "a,y\n"
	for i := range 100 {
		table += fmt.Sprintf("%d.5,%d\n", i, 1700000000+i+i%2)
	}
	w := newWorkspace(t, map[string]string{
		"net.yaml": "input: {shape: [1]}\nlayers:\n  - dense: {units: 1}\nloss: mse\ntrain: {optimizer: sgd, lr: 0.1, epochs: 10, batch: 10}\n",
		"d.csv":    table, "one.csv": "a\n40.5\n",
	})
	w.run("kiln train net.yaml --data d.csv -o w")
	w.run("kiln eval net.yaml -w w d.csv", "rmse      0.5")
	w.run("kiln predict net.yaml -w w one.csv --json", `"value":1700000040.`)
	line := strings.Fields(w.run("kiln predict net.yaml -w w one.csv"))
	if got, err := strconv.ParseFloat(line[1], 64); err != nil || math.Abs(got-1700000040.5) > 0.2 {
		t.Errorf("predict printed %q", line)
	}
}
