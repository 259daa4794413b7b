package main

import (
	"fmt"
	"strings"
	"testing"
)

// colours is a table in which the colour decides the class, and the given one is the commoner.
func colours(common, rare string, sizes int) string {
	text := "colour,size,kind\n"
	for i := range 90 {
		colour := []string{common, common, rare}[i%3]
		text += fmt.Sprintf("%s,%d.5,%sish\n", colour, i%sizes, colour)
	}
	return text
}

func TestContinuedTrainingKeepsWhatTheWeightsLearned(t *testing.T) {
	const network = "input: {shape: [3]}\nlayers:\n  - dense: {units: 2}\nloss: cross_entropy\ntrain: {optimizer: sgd, lr: 0.5, epochs: 10, batch: 10}\n"
	w := newWorkspace(t, map[string]string{
		"first.yaml": network, "again.yaml": strings.Replace(network, "lr: 0.5", "lr: 1e-9", 1),
		"shifted.yaml": strings.Replace(network, "[3]}", "[3], mean: 0.5, std: 2}", 1),
		"a.csv":        colours("red", "blue", 7), "b.csv": colours("blue", "red", 11),
	})
	w.run("kiln train first.yaml --data a.csv -o a.weights")
	w.run("kiln train again.yaml --data b.csv --test a.csv --init a.weights -o b.weights", "accuracy 100.00%")
	w.fail("kiln train shifted.yaml --data b.csv --init a.weights -o c.weights", "trained with no mean and std", "mean [0.5")
}
