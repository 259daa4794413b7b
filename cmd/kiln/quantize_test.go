package main

import (
	"archive/zip"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data/datatest"
	"kiln/runtime/weights"
)

const wide = `input: {shape: [2]}
layers:
  - dense: {name: first, units: 256, activation: relu}
  - dense: {name: wide, units: 256, activation: relu}
  - dense: {name: out, units: 2}
loss: cross_entropy
train: {optimizer: adam, lr: 0.003, batch: 16, epochs: 2}
`

func (w *workspace) quantisedLayers(name string) []string {
	w.Helper()
	file, err := weights.Read(w.path(name))
	w.must(err)
	return file.Tensors.QuantisedLayers()
}

func TestQuantize(t *testing.T) {
	w := newWorkspace(t, map[string]string{"net.yaml": wide, "train.csv": points(1000, 1, 0), "test.csv": points(500, 2, 0), "other.csv": points(400, 3, 0)})
	w.run("kiln train net.yaml --data train.csv -o w")
	const quantize = "kiln quantize net.yaml --weights w --data train.csv "
	figures := w.records(quantize+"--test test.csv --json -o w8", `"name":"wide","int8":true`)[0]
	for name, key := range map[string]string{"w": "before", "w8": "after"} {
		if got := w.records("kiln eval net.yaml test.csv --json --weights " + name)[0]["accuracy"]; got != figures[key] || got < 0.95 {
			t.Errorf("eval of %s gives %v, and quantize %v", name, got, figures[key])
		}
	}
	if share := float64(len(w.read("w8"))) / float64(len(w.read("w"))); share > 0.3 {
		t.Errorf("the file has %.2f of the size", share)
	}
	w.run(quantize+"--test other.csv -o again", "accuracy on 400 test samples", "wide")
	if w.read("again") != w.read("w8") {
		t.Error("the test data changed the weights")
	}

	w.run("kiln build net.yaml --weights w8 -o net")
	w.run("./net selftest", "generic")
	w.run("./net info --json", `"precision":"int8"`)
	w.fail("./net info --weights w", "these weights are float32", "kiln quantize")
	w.fail("kiln quantize net.yaml --weights w8 --data train.csv -o twice", "w8", "quantised already")
	w.fail("kiln gen net.yaml --weights w8 --gradcheck -o model", "w8", "needs float32")
	w.fail(quantize+"-o w", "would overwrite")
	w.fail(quantize+"--max-loss NaN -o x", "0 or more")
	for _, line := range []string{
		"train net.yaml --data train.csv --init w8 -o tuned", "export net.yaml --weights w8 -o net.onnx",
		"gradcheck net.yaml --weights w8 --explain", "weights set net.yaml --weights w8 -o float",
	} {
		w.run("kiln "+line, "w8 is quantised")
	}
	if got := w.records("kiln eval net.yaml test.csv --json --weights float")[0]["accuracy"]; math.Abs(got-figures["before"]) > 0.01 {
		t.Errorf("turned back into float32, the accuracy is %v", got)
	}
}

const residual = `input: {shape: [2]}
layers:
  - dense: {units: 64, activation: relu}
  - reshape: {name: start, shape: [16, 4]}
  - conv: {name: branch, filters: 16, kernel: 3, padding: 1}
  - add: {from: [branch, start], activation: relu}
  - flatten
  - dense: {units: 2}
loss: cross_entropy
train: {optimizer: adam, lr: 0.003, batch: 16, epochs: 3}
`

func TestQuantizeKeepsAShortcutInBytes(t *testing.T) {
	w := newWorkspace(t, map[string]string{"net.yaml": residual, "train.csv": points(1000, 1, 0)})
	w.run("kiln train net.yaml --data train.csv -o w")
	figures := w.records("kiln quantize net.yaml --weights w --data train.csv --all --json -o w8")[0]
	if figures["after"] < 0.95 {
		t.Errorf("the accuracy is %v", figures["after"])
	}
	w.run("kiln weights show w8", "branch.shortcut_scale")
	w.run("kiln build net.yaml --weights w8 -o net")
	w.run("./net selftest", "generic")
	w.run("kiln export net.yaml --weights w8 -o net.onnx", "w8 is quantised")
}

// The layer "coarse" reads a small signal beside a large value that it ignores, and 8 bits cannot hold both.
const coarse = `input: {shape: [2]}
layers:
  - dense: {name: coarse, units: 1, bias: false}
  - dense: {name: fine, units: 1, bias: false}
loss: mse
data: {scale: false, scale_target: false}
`

func signalBesideNoise(signal, noise float64) string {
	table, random := []byte("signal,noise,y\n"), rand.New(rand.NewPCG(1, 1))
	for range 500 {
		x := signal * random.NormFloat64()
		table = fmt.Appendf(table, "%f,%f,%f\n", x, noise*random.NormFloat64(), x+0.3*random.NormFloat64())
	}
	return string(table)
}

func TestQuantizeKeepsHarmfulLayersAndRefusesALargeLoss(t *testing.T) {
	w := newWorkspace(t, map[string]string{"net.yaml": coarse, "train.csv": signalBesideNoise(1, 1000), "larger.csv": signalBesideNoise(10, 1000)})
	w.run("kiln weights set net.yaml coarse.weight=[1,0] fine.weight=1 -o w")
	const quantize = "kiln quantize net.yaml --weights w --data train.csv "
	w.run(quantize+"--all -o w8", "float32, as int8 harms", "rmse on 500 training samples")
	if got := w.quantisedLayers("w8"); !slices.Equal(got, []string{"fine"}) {
		t.Errorf("%v are quantised", got)
	}
	w.fail(quantize+"--all --test larger.csv -o refused", "refused: not written", "raises the RMSE", "--max-loss is 1")
	if w.exists("refused") {
		t.Error("the refused weights were written")
	}
	w.run(quantize+"-o none", `no faster: "coarse", "fine"`, "all in float32")
	w.run("kiln build net.yaml --weights none -o net")
	w.fail("./net info --weights w8", "these weights are quantised")
}

func TestQuantizeKeepsARareClass(t *testing.T) {
	const net = `input: {shape: [2]}
layers:
  - dense: {name: coarse, units: 1, bias: false}
  - dense: {name: fine, units: 2}
loss: cross_entropy
data: {scale: false}
`
	// Rounding the signal to nothing would cost only 0.4 points of accuracy.
	table := "signal,level,y\n" + strings.Repeat("0,1000,0\n0.1,1001,0\n", 2490) + strings.Repeat("2,1000,1\n", 20)
	w := newWorkspace(t, map[string]string{"net.yaml": net, "train.csv": table})
	w.run("kiln weights set net.yaml coarse.weight=[1,0] fine.weight=[0,1] fine.bias=[1,0] -o w")
	w.run("kiln quantize net.yaml --weights w --data train.csv --all -o w8", "float32, as int8 harms")
	if got := w.records("kiln eval net.yaml train.csv --json --weights w8")[0]["accuracy"]; got != 1 {
		t.Errorf("the accuracy is %v, want 1", got)
	}
}

func TestQuantizeKeepsATargetOfSmallUnits(t *testing.T) {
	const net = `input: {shape: [2]}
layers:
  - dense: {name: coarse, units: 2, bias: false}
loss: mse
data: {target: [small, large], scale: false, scale_target: false}
`
	table, random := []byte("a,b,small,large\n"), rand.New(rand.NewPCG(1, 1))
	for range 500 {
		a, b := random.NormFloat64(), 1000*random.NormFloat64()
		table = fmt.Appendf(table, "%f,%f,%f,%f\n", a, b, a+0.1*random.NormFloat64(), b+500*random.NormFloat64())
	}
	w := newWorkspace(t, map[string]string{"net.yaml": net, "train.csv": string(table)})
	w.run("kiln weights set net.yaml coarse.weight=[1,0,0,1] -o w")
	w.fail("kiln quantize net.yaml --weights w --data train.csv --all -o w8", "w8: not written", "each in units of its baseline")
}

func TestQuantizeWithoutLabelsJudgesEveryOutputAboutItsMean(t *testing.T) {
	const net = `inputs: {x: {shape: [2]}}
layers:
  - dense: {name: fine, units: 16}
  - dense: {name: coarse, from: x, units: 16}
outputs: {noise: fine, signal: coarse}
`
	samples, random := make([]float32, 0, 400), rand.New(rand.NewPCG(1, 1))
	for range cap(samples) / 2 {
		samples = append(samples, float32(random.NormFloat64()), float32(1000*random.NormFloat64()))
	}
	w := newWorkspace(t, map[string]string{"net.yaml": net, "x.npy": string(datatest.Npy(t, "<f4", []int{200, 2}, samples))})
	w.run("kiln weights set net.yaml fine.weight=1 fine.bias=0 coarse.weight=[" + strings.Repeat("1,0,", 15) + "1,0] coarse.bias=1000 -o w")
	w.run("kiln quantize net.yaml --weights w --data x.npy --all -o w8", "cosine to float32 on 200")
	if got := w.quantisedLayers("w8"); !slices.Equal(got, []string{"fine"}) {
		t.Errorf("%v are quantised", got)
	}
}

func TestQuantizeWithSeveralSizesOutputsOrInputs(t *testing.T) {
	const sizes = `input: {shape: {per_size: [[2], [3]]}}
layers: [dense: {name: {per_size: [small, large]}, units: 2}, dense: {name: shared, units: 1}, argmax]
outputs: {best: {from: argmax1, type: int64}, y: shared}
loss: mse
data: {scale: false, scale_target: false}
`
	const inputs = "inputs: {a: {shape: [2]}, b: {shape: [2]}}\nlayers: [add: {from: [a, b]}, dense: {units: 1, bias: false}]\nloss: mse"
	pairs := datatest.Npz(t, zip.Store, map[string][]byte{
		"a": datatest.Npy(t, "<f4", []int{2, 2}, []float32{1, 0, 0, 1}),
		"b": datatest.Npy(t, "<f4", []int{2, 2}, []float32{0, 2, 0, 0}),
		"y": datatest.Npy(t, "<f4", []int{2, 1}, []float32{4, 0}), // each is 1 from the sum
	})
	w := newWorkspace(t, map[string]string{"sizes.yaml": sizes, "inputs.yaml": inputs, "pairs.npz": string(pairs), "train.csv": signalBesideNoise(1, 1)})
	w.run("kiln weights set sizes.yaml small.weight=[1,0,0,1] small.bias=0 large.weight=1 large.bias=0 shared.weight=[1,0] shared.bias=0 -o w")
	figures := w.records("kiln quantize sizes.yaml --weights w --data train.csv --all --json -o w8")[0]
	if got := w.quantisedLayers("w8"); !slices.Equal(got, []string{"shared", "small"}) || math.Abs(figures["after"]-0.3) > 0.03 {
		t.Errorf("%v are quantised, with an RMSE of %v", got, figures["after"])
	}
	w.run("kiln weights set inputs.yaml dense1.weight=1 -o two")
	if figures = w.records("kiln quantize inputs.yaml --weights two --data pairs.npz --all --json -o two8")[0]; math.Abs(figures["after"]-1) > 0.02 {
		t.Errorf("with two inputs the RMSE is %v, want 1", figures["after"])
	}
}

func TestBF16(t *testing.T) {
	w := newWorkspace(t, map[string]string{"net.yaml": wide, "train.csv": points(1000, 1, 0), "test.csv": points(500, 2, 0)})
	const train = "kiln train net.yaml --data train.csv --test test.csv --json -o w"
	records := w.records(train + " --precision bf16")
	if got := records[len(records)-1]["test_accuracy"]; got < 0.95 {
		t.Errorf("the accuracy is %v", got)
	}
	w.run("kiln build net.yaml --weights w --precision bf16 -o net")
	w.run("./net selftest", "generic")
	w.run("./net info --json", `"precision":"bf16"`)
	w.fail(train+" --resume", "the precision was bf16")
	w.fail("kiln build net.yaml --weights w --precision int8 -o net", `"float32","bf16"`)
}
