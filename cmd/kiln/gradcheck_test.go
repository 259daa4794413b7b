package main

import (
	"strings"
	"testing"

	"kiln/gen/emit/toolchain"
	"kiln/runtime/weights"
)

func TestGradcheck(t *testing.T) {
	w := newWorkspace(t, map[string]string{"net.yaml": layered})
	w.writeFresh("net.yaml", "w.safetensors")
	w.run("kiln gradcheck net.yaml --weights w.safetensors", "passed", "truly zero")
	w.fail("kiln gradcheck net.yaml --fault conv1", "net.yaml:3:", `"conv1"`)
}

func TestGeneratedGradientTest(t *testing.T) {
	pins := toolchain.Pins()
	w := newWorkspace(t, map[string]string{
		"net.yaml": layered, "go.mod": strings.Replace(string(pins["go.mod"]), "module kiln", "module app", 1), "go.sum": string(pins["go.sum"]),
	})
	w.writeFresh("net.yaml", "w.safetensors")
	const gen = "kiln gen net.yaml --weights w.safetensors --gradcheck --no-decoders -o model"
	w.run(gen)
	w.run(gen + " --check")
	w.run("go vet ./model/internal/gradients")
	w.run("go -C model test -v ./internal/gradients", "PASS: TestGradients/generic")

	// Weights that are 1% larger make every gradient before them 1% larger than those stored.
	const embedded = "model/embedded.safetensors"
	file, err := weights.Read(w.path(embedded))
	w.must(err)
	for i := range file.Tensors["dense1.weight"].Data {
		file.Tensors["dense1.weight"].Data[i] *= 1.01
	}
	w.write(embedded, string(file.Encode()))
	if output, _, err := w.try("go -C model test ./internal/gradients"); err == nil || !strings.Contains(output, `"conv2.weight" is off`) {
		t.Errorf("%v\n%s", err, output)
	}
}
