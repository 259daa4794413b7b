package main

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"kiln/runtime/weights"
)

func TestTheCoursesFirstNeuronMatchesTheTutorialToFourDecimals(t *testing.T) {
	w := newWorkspace(t, nil)
	for _, name := range []string{"neuron.yaml", "start.txt", "point.csv"} {
		content, err := os.ReadFile("../../examples/01-one-neuron/" + name)
		w.must(err)
		w.write(name, string(content))
	}
	w.run("kiln weights set neuron.yaml --from start.txt -o start")
	w.run("kiln train neuron.yaml --data point.csv --init start -o trained")
	file, err := weights.Read(w.path("trained"))
	w.must(err)
	var output struct{ Value float64 }
	w.must(json.Unmarshal([]byte(w.run("kiln predict neuron.yaml --weights trained point.csv --json")), &output))

	got := fmt.Sprintf("w %.4f, b %.4f, output %.4f", file.Tensors["neuron.weight"].Data[0], file.Tensors["neuron.bias"].Data[0], output.Value)
	if want := "w 0.7241, b 1.1996, output 0.7375"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
