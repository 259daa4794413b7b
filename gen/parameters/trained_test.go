package parameters_test

import (
	"strings"
	"testing"

	"kiln/gen/parameters"
	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
	"kiln/runtime/weights"
	"kiln/spec"
)

const trainedSpec = `name: first
input: {shape: [1, 8, 8], mean: 0.5, std: 2}
layers:
  - conv: {filters: 2, kernel: 3, stride: 2, padding: same, activation: relu}
  - maxpool: {kernel: 2}
  - global_avgpool: {name: features}
  - dropout: {rate: 0.5}
  - dense: {units: 3}
loss: cross_entropy
`

func TestASpecMustComputeWhatTrainedItsWeights(t *testing.T) {
	parse := func(text string) *spec.Network {
		net, err := spec.Parse("net.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return net
	}
	trained := parse(trainedSpec)
	for _, c := range []struct{ old, edit, refusal string }{
		{"first", "second", ""},
		{"rate: 0.5", "rate: 0.1", ""},
		{"  - dropout: {rate: 0.5}\n", "", ""},
		{"filters: 2", "filters: 2, frozen: true", ""},
		{", activation: relu}", "}\n  - relu", ""},
		{"units: 3", "units: 3, activation: softmax", ""},
		{"8, 8", "21, 15", ""},
		{"global_avgpool: {name: features}", "avgpool: {kernel: 2}\n  - flatten", ""},
		{"loss: cross_entropy", "outputs: [features, dense1]", ""},
		{"mean: 0.5", "mean: 0", "mean [0.5] and std [2] under input, but the spec has mean [0]"},
		{"relu", "tanh", "trained with relu, but the spec has tanh"},
		{"stride: 2", "stride: 1", "stride [2 2]"},
		{"maxpool", "avgpool", "trained with maxpool"},
		{"units: 3", "units: 3, activation: relu", `at the output, the weights were trained with layer "dense1", but the spec has relu`},
	} {
		file := &weights.File{Tensors: parameters.Fresh(trained, 1), Metadata: map[string]string{}}
		net := parse(strings.Replace(trainedSpec, c.old, c.edit, 1))
		load := func() error {
			_, err := parameters.Load(net, datatest.File(t, "w", file.Encode()))
			return err
		}
		if err := load(); err != nil {
			t.Errorf("%q, with no record: %v", c.edit, err)
		}
		e := data.NewEncoding(data.Options{})
		e.InputScaling = parameters.InputScaling(trained)
		if parameters.RecordLayers(trained, file.Metadata); e.Save(file.Metadata) != nil {
			t.Fatal("the encoding cannot be saved")
		}
		if c.refusal != "" {
			datatest.Refused(t, load(), c.refusal, "--adopt")
			if err := parameters.Adopt(net, file.Metadata); err != nil {
				t.Fatal(err)
			}
		}
		if err := load(); err != nil {
			t.Errorf("%q: %v", c.edit, err)
		}
	}
}
