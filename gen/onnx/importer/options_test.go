package importer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kiln/gen/onnx/onnxpb"
	"kiln/spec"
)

func classifier(shape ...int) graph {
	g := newGraph(13, shape...)
	g.op("Flatten", g.op("GlobalAveragePool", g.op("Mul", "x", 2.0)))
	return g
}

func write(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOpenShapes(t *testing.T) {
	g := classifier(0, 3, 0, 0)
	for _, shape := range []string{"3,4,5", "1,3,4,5", "x=?,3,4,5", "x=2,3,4,5"} {
		if got := g.imported(t, Options{Shapes: []string{shape}}).Network.Input().Shape; !slices.Equal(got, spec.Shape{3, 4, 5}) {
			t.Errorf("--shape %v gives %v", shape, got)
		}
	}
	_, err := importBytes(g.bytes(), Options{})
	expectError(t, err, "[?, 3, ?, ?]", "--shape 'x=?,3,224,224'")
	for _, shape := range []string{"4,4,4", "3,4", "3,0,4", "x=3,4,5", "x=1,?,4,4"} {
		_, err := importBytes(g.bytes(), Options{Shapes: []string{shape}})
		expectError(t, err, "does not fit the input")
	}
	_, err = importBytes(g.bytes(), Options{Shapes: []string{"3,1000000,1000000"}})
	expectError(t, err, "holds more than")
}

func TestScalingComesBeforeTheModelsOwn(t *testing.T) {
	g := classifier(0, 2, 1, 1)
	result := g.imported(t, Options{Mean: []float64{1, 2}, Std: []float64{4}})
	expectClose(t, predict(result, 3, 10), []float64{1, 4})
	if !strings.Contains(result.Scaling, "both") {
		t.Errorf("scaling: %s", result.Scaling)
	}
	_, err := importBytes(g.bytes(), Options{Mean: []float64{1, 2, 3}})
	expectError(t, err, "--mean has 3 values", "2 channels")
	_, err = importBytes(g.bytes(), Options{Std: []float64{0}})
	expectError(t, err, "--std must be above 0")
}

func TestClasses(t *testing.T) {
	want, folder := []string{"a b", "c", "c_2"}, t.TempDir()
	for _, text := range []string{
		"a b, c,c",
		write(t, filepath.Join(folder, "lines"), []byte("\ufeffa b\r\nc\r\n\r\nc\r\n")),
		write(t, filepath.Join(folder, "json"), []byte(`["a b", "c", "c"]`)),
	} {
		if got, err := ReadClasses(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
	_, err := ReadClasses(filepath.Join(folder, "missing.txt"))
	expectError(t, err, "missing.txt")

	g := classifier(0, 3, 2, 2)
	g.Metadata = []*onnxpb.Entry{{Key: "names", Value: "{0: 'x', 1: 'y', 2: 'z'}"}}
	if network := g.imported(t, Options{}).Network; !slices.Equal(network.Classes, []string{"x", "y", "z"}) || network.Loss != spec.CrossEntropy {
		t.Errorf("got the classes %q and the loss %q", network.Classes, network.Loss)
	}
	if got := g.imported(t, Options{Classes: want}).Network.Classes; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	_, err = importBytes(g.bytes(), Options{Classes: want[:2]})
	expectError(t, err, "names 2 classes", "[3]")
}

func TestWriteReplacesOnlyAnImportedSpec(t *testing.T) {
	result, folder := classifier(0, 3, 2, 2).imported(t, Options{}), filepath.Join(t.TempDir(), "new")
	for range 2 {
		if err := result.Write(folder); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := spec.Load(filepath.Join(folder, SpecFile)); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(folder, SpecFile), []byte("name: mine\n"))
	expectError(t, result.Write(folder), "changed after kiln wrote it")
}
