//go:build unix

package main

import (
	"os"
	"runtime"
	"slices"
	"testing"

	"kiln/gen/parameters"
	"kiln/runtime/engine"
	"kiln/runtime/weights"
	"kiln/spec"
)

const wideSides = `input: {shape: [2]}
layers:
  - dense: {units: 256, activation: tanh}
  - dense: {name: wide, units: 256, activation: tanh}
  - dense: {units: 2}
loss: cross_entropy
train: {optimizer: adam, lr: 0.0001, batch: 512, epochs: 1000, validation: 0.2}
`

func TestTrainingFromSparseWeightsTakesNoTuningEvenWhenResumed(t *testing.T) {
	if isa, _ := engine.Choose(""); runtime.GOARCH != "amd64" || isa == "generic" {
		t.Skip("only the x86 kernel sets have a tuning")
	}
	w := newWorkspace(t, map[string]string{"net.yaml": wideSides, "d.csv": points(640, 1, 0)})
	net, err := spec.Load(w.path("net.yaml"))
	w.must(err)
	tensors := parameters.Fresh(net, 0)
	for i := range tensors["wide.weight"].Data {
		if i%3 != 0 {
			tensors["wide.weight"].Data[i] = 0
		}
	}
	w.write("pruned", string((&weights.File{Tensors: tensors}).Encode()))
	learned := func(name string) []float32 {
		file, err := weights.Read(w.path(name))
		w.must(err)
		return file.Tensors["wide.weight"].Data
	}

	const train = "kiln train net.yaml --data d.csv --json "
	tuned, plain := w.with("KILN_TUNING=zen"), w.with("KILN_TUNING=none")
	tuned.run(train + "--epochs 1 -o dense-tuned")
	plain.run(train + "--epochs 1 -o dense-plain")
	if slices.Equal(learned("dense-tuned"), learned("dense-plain")) {
		t.Fatal("dense weights do not take the tuning")
	}
	tuned.run(train + "--epochs 1 --init pruned -o pruned-tuned")
	plain.run(train + "--epochs 1 --init pruned -o pruned-plain")
	if !slices.Equal(learned("pruned-tuned"), learned("pruned-plain")) {
		t.Error("sparse weights take the tuning")
	}
	tuned.run(train + "--init pruned -o whole")
	// By the checkpoint, training has filled in the zeros.
	tuned.stop(train+"--init pruned -o resumed", "resumed.checkpoint", os.Interrupt)
	tuned.run(train+"--init pruned -o resumed", "resuming in epoch")
	if w.read("resumed") != w.read("whole") {
		t.Error("the weights differ from an uninterrupted run's")
	}
}
