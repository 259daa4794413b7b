package main

import (
	"strings"
	"testing"
)

func TestInitReplacesOnlyItsOwnUneditedSpec(t *testing.T) {
	w := newWorkspace(t, map[string]string{"d.csv": points(40, 1, 0), "mine.yaml": sides("epochs: 1")})
	w.run("kiln init d.csv -o net.yaml")
	w.run("kiln init d.csv -o net.yaml")
	first := w.read("net.yaml")
	for _, edited := range []string{strings.Replace(first, "relu", "tanh", 1), first + "# a note\n"} {
		w.write("net.yaml", edited)
		if w.fail("kiln init d.csv -o net.yaml", "edited"); w.read("net.yaml") != edited {
			t.Error("the edit is lost")
		}
	}
	w.fail("kiln init d.csv -o mine.yaml", "did not write")
}

func TestFinishedWeightsStayTheirRunsAndTheirSpecs(t *testing.T) {
	const network = "input: {shape: [2]}\nlayers:\n  - dense: {units: 2, activation: relu}\n  - dense: {units: 2}\nloss: cross_entropy\ntrain: {optimizer: sgd, lr: 0.1, epochs: 1}\n"
	w := newWorkspace(t, map[string]string{"d.csv": points(40, 1, 0), "net.yaml": network, "tanh.yaml": strings.Replace(network, "relu", "tanh", 1)})
	w.run("kiln train net.yaml --data d.csv -o w")
	first := w.read("w")
	if w.fail("kiln train net.yaml --data d.csv --seed 7 --resume -o w", "the seed was", "leave out --resume"); w.read("w") != first {
		t.Error("--resume replaced another run's weights")
	}
	w.fail("kiln predict tanh.yaml -w w d.csv", "trained with relu, but the spec has tanh")
	w.run("kiln weights set tanh.yaml -w w --adopt -o adopted")
	w.run("kiln export tanh.yaml -w adopted -o m.onnx")
}
