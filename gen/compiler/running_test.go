//go:build linux || darwin

package compiler_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"kiln/gen/check/randomspec"
	"kiln/gen/compiler"
	"kiln/gen/emit/toolchain"
	"kiln/runtime/weights"
)

// probe builds testdata/probe round some networks, and returns what one of its experiments measures.
func probe(t testing.TB, experiment string, specs map[string]string) (figures map[string]float64) {
	t.Helper()
	files, tensors := toolchain.Files{}, map[string]weights.Tensors{}
	var imports, entries string
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		net, trainers := parse(t, specs[name]), "nil"
		generated := sources(t, net, compiler.Predict, name)
		if net.Train != nil {
			maps.Copy(generated, sources(t, net, compiler.Train, name))
			trainers = name + "Network.TrainPrograms"
		}
		for file, source := range generated {
			files[name+"/"+file] = source
		}
		tensors[name] = randomspec.Weights(net, 1)
		imports += fmt.Sprintf("import %sNetwork %q\n", name, "kiln/"+name)
		entries += fmt.Sprintf("{name: %[1]q, predict: %[1]sNetwork.PredictPrograms, train: %s},\n", name, trainers)
	}
	files["networks.go"] = fmt.Appendf(nil, "package main\n%svar networks = []network{\n%s}\n", imports, entries)
	folder := os.DirFS("testdata/probe")
	names, err := fs.Glob(folder, "*.go")
	must(t, err)
	for _, name := range names {
		files[name], err = fs.ReadFile(folder, name)
		must(t, err)
	}
	child, err := toolchain.Command(files, experiment)
	must(t, err)
	var stdin, stdout, stderr bytes.Buffer
	must(t, gob.NewEncoder(&stdin).Encode(tensors))
	child.Stdin, child.Stdout, child.Stderr = &stdin, &stdout, &stderr
	if child.Run() != nil {
		t.Fatalf("%v: %.2000s", child.ProcessState, &stderr)
	}
	must(t, gob.NewDecoder(&stdout).Decode(&figures))
	return figures
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each of these reads the caller's samples, or writes the caller's results, in another way.
var boundaries = map[string]string{
	"single":   "input: {shape: [1]}\nlayers: [dense: {units: 1}]",
	"softmax":  "input: {shape: [17], mean: 1, std: 2}\nlayers: [dense: {units: 17, activation: softmax}]",
	"mapped":   "input: {shape: [19]}\nlayers: [tanh]",
	"narrow":   "input: {shape: [3, 5, 2]}\nlayers: [conv: {filters: 5, kernel: 3, padding: 1}]",
	"unpadded": "input: {shape: [1, 7, 9]}\nlayers: [conv: {filters: 1, kernel: 3, stride: 2}]",
	"pixels":   "input: {shape: [3, 5, 7], layout: channels_last}\nlayers: [conv: {filters: 17, kernel: 2}]",
	"photo":    "input: {shape: [3, 5, 7], layout: channels_last, mean: 1, std: 2}\nlayers: [conv: {filters: 3, kernel: 3, padding: 1}]",
	"pooled":   "input: {shape: [9, 3, 17]}\nlayers: [maxpool: {kernel: 2, ceil: true}]",
	"signal":   "input: {shape: [2, 33]}\nlayers: [conv: {filters: 2, kernel: 3, groups: 2}, flatten]",
	"joined":   "input: {shape: [5]}\nlayers: [dense: {name: a, units: 6}, concat: {from: [a, input]}]",
	"winograd": "input: {shape: [33, 21, 19]}\nlayers: [conv: {filters: 65, kernel: 3}]",
}

func TestCallersSlicesMayTouchUnmappedPages(t *testing.T) {
	figures := probe(t, "guards", boundaries)
	for name := range boundaries {
		if figures[name+"/generic/calls"] == 0 {
			t.Errorf("%s did not run", name)
		}
	}
}

func TestKernelsLeaveGoItsSubnormalNumbers(t *testing.T) {
	figures := probe(t, "mode", map[string]string{"joined": boundaries["joined"]})
	if len(figures) == 0 {
		t.Error("nothing ran")
	}
	for name, bits := range figures {
		if bits != 2 {
			t.Errorf("after %s, twice the smallest number has the bits %v", name, bits)
		}
	}
}

// The probe's plain loops know these by their layers' names.
var timed = map[string]string{
	"dense": `
input: {shape: [784]}
layers:
  - dense: {name: a, units: 300, activation: relu}
  - dense: {name: b, units: 100, activation: relu}
  - dense: {name: c, units: 10}` + training,
	"conv": `
input: {shape: [3, 32, 32]}
layers:
  - conv: {name: a, filters: 32, kernel: 3, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {name: b, filters: 64, kernel: 3, activation: relu}
  - maxpool: {kernel: 2}
  - flatten
  - dense: {name: c, units: 10}` + training,
}

// report shows an experiment's figures. The probe does its own repeating.
func report(b *testing.B, experiment string) {
	b.ReportMetric(0, "ns/op")
	figures, table := probe(b, experiment, timed), []string{""}
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		table = append(table, fmt.Sprintf("%-60s %10.4g", name, figures[name]))
	}
	fmt.Println(strings.Join(table, "\n")) // the log of a benchmark is cut short
}

func BenchmarkSubnormals(b *testing.B)             { report(b, "subnormals") }
func BenchmarkIdleModel(b *testing.B)              { report(b, "idle") }
func BenchmarkManyCallers(b *testing.B)            { report(b, "callers") }
func BenchmarkPortableAgainstPlainGo(b *testing.B) { report(b, "portable") }
