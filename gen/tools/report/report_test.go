package report

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kiln/gen/check/oracle"
	"kiln/gen/emit/dataset"
	"kiln/gen/parameters"
	"kiln/runtime/child/train"
	"kiln/runtime/data/source"
	"kiln/runtime/model"
	"kiln/runtime/weights"
	"kiln/spec"
)

// hostile is a name that would be markup if it were not escaped.
const hostile = `<img src=x onerror=alert(1)>&`

// oracleEngine stands in for generated kernels.
type oracleEngine struct {
	net     *spec.Network
	tensors oracle.Tensors
}

func startOracle(net *spec.Network, file *weights.File) (model.Engine, error) {
	return oracleEngine{net, oracle.Widen(file.Tensors)}, nil
}

func (e oracleEngine) Forward(dst, src []float32) error {
	copy(dst, oracle.Float32s(oracle.Predict(e.net, e.tensors, src)))
	return nil
}

func (oracleEngine) ISA() string { return "oracle" }

func (oracleEngine) Close() {}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// pretendRun records three epochs that end in fresh weights.
func pretendRun(t *testing.T, specText, dataPath string, heldOut ...int32) *Run {
	t.Helper()
	net := must(spec.Parse("net.yaml", []byte(specText)))
	set := must(source.Training(dataPath, dataset.Options(net)))
	defer func() { _ = set.Close() }()
	file := &weights.File{Tensors: parameters.Fresh(net, 3), Metadata: map[string]string{}}
	if err := set.Fit(nil, dataset.Options(net)).Save(file.Metadata); err != nil {
		t.Fatal(err)
	}
	run := &Run{Net: net, Data: dataPath, Weights: write(t, filepath.Join(t.TempDir(), "weights"), file.Encode())}
	run.Record(train.Event{Start: &train.Start{
		Samples: set.Len, Regression: set.Labels == nil, HeldOutSamples: heldOut, Weights: parameters.Fresh(net, 0),
	}})
	for number := 1; number <= 3; number++ {
		score := train.Score{Loss: math.Pow(0.1, float64(number)), Accuracy: 0.3 * float64(number), RMSE: 1}
		run.Record(train.Event{Epoch: &train.Epoch{
			Number: number, Training: score, Validation: &score,
			Gradients: map[string]float64{net.Layers[0].Name: score.Loss}, Weights: parameters.Fresh(net, uint64(number)),
		}})
	}
	run.Record(train.Event{Result: &train.Result{KeptEpoch: 2}})
	return run
}

func tableFile(t *testing.T, header string, row func(i int) string) string {
	lines := []string{header}
	for i := range 20 {
		lines = append(lines, row(i))
	}
	return write(t, filepath.Join(t.TempDir(), "table.csv"), []byte(strings.Join(lines, "\n")))
}

func picturesRun(t *testing.T) *Run {
	folder := t.TempDir()
	for i := range 12 {
		var file bytes.Buffer
		_ = png.Encode(&file, paint(8, 8, func(x, y int) colour { return color.Gray{Y: uint8(i / 2 * x * y)} }))
		write(t, filepath.Join(folder, []string{"plain", hostile}[i%2], fmt.Sprint(i, ".png")), file.Bytes())
	}
	return pretendRun(t, fmt.Sprintf(`
name: %[1]q
input: {shape: [1, 8, 8]}
layers: [{conv: {name: %[1]q, filters: 3, kernel: 3, activation: relu}}, flatten, {dense: {units: 2}}]
loss: cross_entropy`, hostile), folder, 0, 1, 6, 7)
}

func neuronRun(t *testing.T) *Run {
	table := tableFile(t, hostile+",y", func(i int) string { return fmt.Sprint(float64(i)/7, ",", float64(i%5)/5+0.1) })
	return pretendRun(t, "input: {shape: [1]}\nlayers: [{dense: {units: 1, activation: sigmoid}}]\nloss: squared_error", table)
}

func planeRun(t *testing.T, outputs int, loss string, target func(i int) any) *Run {
	table := tableFile(t, "a,b,y", func(i int) string { return fmt.Sprint(float64(i%7)/3, ",", float64(i%3)/2, ",", target(i)) })
	return pretendRun(t, fmt.Sprintf("input: {shape: [2]}\nlayers: [{dense: {units: %d}}]\nloss: %s", outputs, loss), table)
}

func TestEachKindOfRunGetsItsFigures(t *testing.T) {
	for name, c := range map[string]struct {
		run         *Run
		want, avoid []string
	}{
		"pictures": {
			picturesRun(t),
			[]string{"Accuracy", "kept: epoch 2", "Gradient size", "Results on 4 validation samples", "Confusion matrix", "taken for", "filter 2", "values of " + html.EscapeString(hostile)},
			[]string{"Decision boundary", "Error surface", "Predicted against true"},
		},
		"one neuron": {
			neuronRun(t),
			[]string{"Fitted curve", "Error surface", "dense1.bias", "Predicted against true", "Largest errors", "20 training samples", html.EscapeString(hostile)},
			[]string{"Confusion matrix", "Accuracy"},
		},
		"two inputs, classes": {
			planeRun(t, 3, "cross_entropy", func(i int) any { return []string{"p", "q", "r"}[i%3] }),
			[]string{"Decision boundary", "predicted class", "Each class"}, []string{"Fitted curve", "Error surface"},
		},
		"two inputs, a constant": {
			planeRun(t, 1, "mse", func(int) any { return 0.5 }),
			[]string{"Decision boundary", "prediction of y"}, []string{"Each class"},
		},
	} {
		text := string(must(c.run.render(startOracle)))
		for _, want := range c.want {
			if !strings.Contains(text, want) {
				t.Errorf("%s: no %q", name, want)
			}
		}
		for _, avoid := range append(c.avoid, hostile, "ZgotmplZ", "<script") {
			if strings.Contains(text, avoid) {
				t.Errorf("%s: has %q", name, avoid)
			}
		}
	}
}

func TestCurvesSurviveExtremeValuesAndAFailedRun(t *testing.T) {
	net := neuronRun(t).Net
	for _, losses := range [][]float64{{1}, {0, 0}, {1, 1 + 1e-15}, {1e-300, 1e300}, {1, 0, 1e-9}, {1, math.Inf(1), math.NaN()}, {math.NaN()}} {
		run := &Run{Net: net}
		for i, loss := range losses {
			run.Record(train.Event{Epoch: &train.Epoch{Number: i + 1, Training: train.Score{Loss: loss}, Gradients: map[string]float64{"dense1": loss}}})
		}
		run.Record(train.Event{Failure: "the loss is NaN"})
		path := filepath.Join(t.TempDir(), "report.html")
		if err := run.Write(path); err != nil || !bytes.Contains(must(os.ReadFile(path)), []byte("Training stopped: the loss is NaN")) {
			t.Errorf("%v: %v", losses, err)
		}
	}
}
