package main

import (
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"
)

// contents returns every file in the workspace.
func (w *workspace) contents() map[string]string {
	files := map[string]string{}
	w.must(fs.WalkDir(os.DirFS(w.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = w.read(name)
		}
		return err
	}))
	return files
}

func TestNoCommandReplacesWhatItMayNot(t *testing.T) {
	w := newWorkspace(t, map[string]string{"net.yaml": sides(""), "d.csv": points(40, 1, 0), "other.csv": points(4, 1, 0)})
	w.writeFresh("net.yaml", "w")
	w.must(os.Symlink("w", w.path("link")))
	w.run("kiln export net.yaml -w w -o net.onnx")
	w.write("hub/model.onnx", w.read("net.onnx"))
	w.write("hub/model.safetensors", w.read("w"))
	for _, line := range []string{"kiln import net.onnx -o edited", "kiln import net.onnx --mean 1 -o edited", "kiln import net.onnx -o tuned"} {
		w.run(line)
	}
	w.write("edited/model.yaml", w.read("edited/model.yaml")+"train: {epochs: 3}\n")
	w.write("tuned/model.safetensors", w.read("w")+" ")

	const input, train = "would overwrite an input", "train net.yaml --data d.csv "
	before := w.contents()
	for line, want := range map[string]string{
		"init d.csv -o ./d.csv":                          input,
		"init d.csv --from tuned -o tuned/model.yaml":    input,
		"init d.csv -o w":                                "it holds weights",
		train + "--init w -o link":                       input,
		train + "-o other.csv":                           "it holds something else",
		train + "-o n.st --report " + w.path("n.st"):     "a file each",
		train + "-o new --report ./new.checkpoint":       "a file each",
		train + "-o new --report w":                      "it holds weights",
		"quantize net.yaml -w w --data d.csv -o link":    input,
		"quantize net.yaml -w w --data d.csv -o hub":     "it is a folder",
		"export net.yaml -w w -o hub/model.safetensors":  "it holds weights",
		"build net.yaml -w w -o net.onnx":                "it holds an ONNX model",
		"weights set net.yaml -w link out.bias=0 -o w":   input,
		"weights set net.yaml -w w -o edited/model.yaml": "it holds a spec",
		"check net.yaml --svg w":                         "it holds weights",
		"import hub/model.onnx -o hub":                   `no record of writing "model.safetensors"`,
		"import net.onnx -o edited":                      `"model.yaml" changed after`,
		"import net.onnx -o tuned":                       `"model.safetensors" changed after`,
	} {
		w.with("PATH=").fail("kiln "+line, want) // without Go, a refusal that came after the work would be another
	}
	if !maps.Equal(w.contents(), before) {
		t.Error("a file was changed, or left behind")
	}
}

func TestAFailedRunLeavesGoodWeightsAlone(t *testing.T) {
	w := newWorkspace(t, map[string]string{"d.csv": "x,y\n0.1,100.5\n0.2,300.5\n0.3,500.5\n0.4,700.5\n", "far.csv": "x,y\n3e38,1\n"})
	train := func(rates, flags string) string {
		w.write("net.yaml", strings.Replace(straightLine, "RATE", rates, 1))
		return "kiln train net.yaml --data d.csv --test d.csv -o w.st " + flags
	}
	w.run(train("0.1", ""))
	good := w.read("w.st")
	w.fail(train("50", ""), "NaN or an infinity", "are in w.salvaged.st")
	w.fail(train("50", "--epochs 2"), "training diverged", "are in w.salvaged-2.st")
	w.fail(train("[0.1, 0.1, 1e6]", "--epochs 3"), "training diverged") // in the last step, whose own loss is small
	w.fail(train("0.1", "--epochs 99 --test far.csv"), "far.csv", "are in w.salvaged-4.st")
	if w.read("w.st") != good || w.exists("w.st.checkpoint") {
		t.Error("the weights were replaced, or a checkpoint is left")
	}
}

func TestABatchLargerThanTheData(t *testing.T) {
	const wide = `input: {shape: [2]}
layers: [{dense: {units: 50000}}, {batchnorm: {activation: relu}}, {dense: {units: 2}}]
loss: cross_entropy
train: {lr: 0.0001, batch: 1000000, epochs: 20, validation: 0.25}
`
	w := newWorkspace(t, map[string]string{"net.yaml": wide, "d.csv": "x,y,side\n0,1,above\n1,0,below\n0,2,above\n2,0,below\n"})
	if lines := w.records("kiln train net.yaml --data d.csv --json -o w"); len(lines) != 20 || lines[19]["accuracy"] != 1 {
		t.Errorf("got %v", lines)
	}
}
