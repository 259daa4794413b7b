package main

import "testing"

func TestExportAndImport(t *testing.T) {
	w := newWorkspace(t, map[string]string{"net.yaml": sides(""), "points.csv": points(60, 1, 0), "broken.onnx": "not a model"})
	w.run("kiln train net.yaml --data points.csv --epochs 1 -o net.safetensors")
	w.run("kiln export net.yaml --weights net.safetensors -o net.onnx", "wrote net.onnx", "encoded columns")
	w.run("kiln import net.onnx --mean 1,2 --std 4 --classes a,b -o again", "scaling: (x - mean) / std", "model.yaml")
	w.contains("the imported spec", w.read("again/model.yaml"), []string{"mean: [1, 2], std: 4", "classes: [a, b]"})
	w.run("kiln export again/model.yaml --weights again/model.safetensors -o again.onnx")

	w.run("kiln import net.onnx --shape input=?,2 --outputs output -o named", `input "input": float32 [batch, 2]`)
	w.fail("kiln import net.onnx --const rate=1 -o none", `--const names the input "rate"`)

	w.fail("kiln export net.yaml --weights net.safetensors -o net.yaml", "would overwrite an input")
	w.fail("kiln import broken.onnx -o none", "broken.onnx: not an ONNX model")
	if w.exists("none") {
		t.Error("a failed import left a folder behind")
	}
}
