package training

import (
	"strings"
	"testing"

	"kiln/gen/compiler"
	"kiln/runtime/data/datatest"
	"kiln/spec"
)

func TestABatchThatCannotFit(t *testing.T) {
	net, err := spec.Parse("net.yaml", []byte(`input: {shape: [1, 512, 512]}
layers: [{conv: {filters: 64, kernel: 3}}, batchnorm, global_avgpool]
loss: mse
train: {batch: 1000000}
`))
	if err != nil {
		t.Fatal(err)
	}
	const limit = 8 << 30
	datatest.Refused(t, checkMemory(net, compiler.Options{Batch: 1000}, limit), "net.yaml: a batch of 1000 samples needs", "lower the batch")

	var note string
	batch := BatchToTime(net, compiler.Options{}, func(text string) { note = text })
	if err := checkMemory(net, compiler.Options{Batch: batch}, limit); err != nil || !strings.Contains(note, "a batch of 1000000 is too large") {
		t.Errorf("timing batches of %d: %q, %v", batch, note, err)
	}
}
