package model_test

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/model"
	"kiln/runtime/model/modeltest"
	"kiln/runtime/weights"
)

func options(outputs int, loss, activation string, classes ...string) data.Options {
	return data.Options{Shape: []int{outputs}, Outputs: outputs, Loss: loss, Activation: activation, Classes: classes}
}

func trained(classes []string, targets ...data.Target) *data.Encoding {
	e := data.NewEncoding(data.Options{})
	e.Kind, e.Classes, e.Targets = data.Arrays, classes, targets
	return e
}

func TestEveryKindOfNetworkGivesItsKindOfPrediction(t *testing.T) {
	const ln3 = 1.0986123
	plain := func(name string) data.Target { return data.Target{Name: name, Scale: 1} }
	for name, c := range map[string]struct {
		options  data.Options
		encoding *data.Encoding
		output   []float32
		want     string
	}{
		"logits":                {options(2, "cross_entropy", "", "a", "b"), nil, []float32{0, ln3}, `{"label":"b","probability":0.75}`},
		"huge logits":           {options(3, "cross_entropy", ""), nil, []float32{-431, 279, 427}, `{"label":"2","probability":1}`},
		"softmax only once":     {options(2, "cross_entropy", "softmax"), nil, []float32{0.75, 0.25}, `{"label":"0","probability":0.75}`},
		"softmax without loss":  {options(2, "", "softmax"), nil, []float32{0.25, 0.75}, `{"label":"1","probability":0.75}`},
		"log softmax":           {options(2, "", "log_softmax"), nil, []float32{float32(math.Inf(-1)), 0}, `{"label":"1","probability":1}`},
		"binary logit":          {options(1, "binary_cross_entropy", ""), trained([]string{"no", "yes"}), []float32{-ln3}, `{"label":"no","probability":0.75}`},
		"sigmoid only once":     {options(1, "binary_cross_entropy", "sigmoid"), trained(nil, plain("y")), []float32{0.75}, `{"label":"1","probability":0.75}`},
		"binary loss, classes":  {options(2, "binary_cross_entropy", ""), trained([]string{"a", "b"}), []float32{0, ln3}, `{"label":"b","probability":0.75}`},
		"largest, past clamp":   {options(2, "mse", ""), trained([]string{"a", "b"}), []float32{1.5, 2}, `{"label":"b","probability":1}`},
		"one output on classes": {options(1, "mse", ""), trained([]string{"a", "b"}), []float32{0.25}, `{"label":"a","probability":0.75}`},
		"classes in the spec":   {options(2, "squared_error", "sigmoid", "a", "b"), nil, []float32{0.5, 0.25}, `{"label":"a","probability":0.5}`},
		"target's units":        {options(1, "mse", ""), trained(nil, data.Target{Offset: 10, Scale: 4}), []float32{0.5}, `{"value":12}`},
		"zero":                  {options(1, "mse", ""), nil, []float32{0}, `{"value":0}`},
		"no loss":               {options(2, "", ""), nil, []float32{1, 2}, `{"value":[1,2]}`},
		"softmax on quantities": {options(2, "mse", "softmax"), trained(nil, plain("a"), plain("b")), []float32{0.5, 0.5}, `{"value":[0.5,0.5]}`},
		"labels": {options(2, "binary_cross_entropy", ""), trained(nil, plain("red"), plain("round")), []float32{0, ln3},
			`{"label":"round","probability":0.75,"labels":[{"label":"round","probability":0.75},{"label":"red","probability":0.5}]}`},
	} {
		prediction, err := modeltest.New(t, c.options, c.encoding).PredictOne(c.output)
		got, _ := json.Marshal(prediction.Record(0))
		if err != nil || string(got) != c.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestASoftmaxAtEveryPixelGivesValues(t *testing.T) {
	network := modeltest.Network(data.Options{Shape: []int{2, 2, 3}, ChannelsLast: true, Outputs: 12, Activation: "softmax"})
	network.Meaning = model.Probabilities
	network.OutputShape = []int{2, 2, 3}
	m, err := modeltest.Start(network, &weights.File{})
	if err != nil {
		t.Fatal(err)
	}
	if about := m.Describe(); about.Task != model.Regress || !slices.Equal(about.InputShape, []int{2, 3, 2}) {
		t.Errorf("got %+v", about)
	}
}

func TestTopOrdersClassesWhoseProbabilitiesUnderflow(t *testing.T) {
	prediction, err := modeltest.New(t, options(3, "cross_entropy", ""), nil).PredictOne([]float32{-900, -800, 0})
	if err != nil {
		t.Fatal(err)
	}
	want := []model.Score{{Label: "2", Class: 2, Probability: 1}, {Label: "1", Class: 1}, {Label: "0"}}
	for k, count := range map[int]int{-1: 0, 2: 2, 9: 3} {
		if got := prediction.Top(k); !slices.Equal(got, want[:count]) {
			t.Errorf("top %d: %v", k, got)
		}
	}
}

func TestOutputsThatAreNotFiniteAreRefused(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []struct {
		options data.Options
		bad     float32
	}{
		{options(2, "cross_entropy", ""), nan},
		{options(2, "cross_entropy", ""), inf},
		{options(2, "", "softmax"), nan},
		{options(2, "mse", ""), inf},
	} {
		_, err := modeltest.New(t, c.options, nil).Predict([]float32{0, 0, 0, c.bad})
		if !errors.Is(err, model.ErrNotFinite) || !strings.HasPrefix(err.Error(), "sample 2") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestSamplesOfTheWrongSizeAreRefused(t *testing.T) {
	m := modeltest.New(t, options(2, "mse", ""), nil)
	_, some := m.Predict(make([]float32, 3))
	_, one := m.PredictOne(make([]float32, 4))
	if queued := m.NewQueue(nil).Add(nil); some == nil || one == nil || queued == nil {
		t.Errorf("got %v, %v and %v", some, one, queued)
	}
}

func TestAQueueKeepsOrderAcrossBatches(t *testing.T) {
	var got, want []float32
	queue := modeltest.New(t, options(1, "mse", ""), nil).NewQueue(func(output []float32) error {
		got = append(got, output...)
		return nil
	})
	for i := range 1000 {
		want = append(want, float32(i))
		if err := queue.Add(want[i:]); err != nil {
			t.Fatal(err)
		}
	}
	if len(got) == 0 {
		t.Error("nothing ran before Flush")
	}
	if err := queue.Flush(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %d outputs, %v", len(got), err)
	}
}

func TestTheHashCoversLayersWeightsAndMetadata(t *testing.T) {
	hash := func(digest string, weight float32, note string) string {
		return model.Hash(model.Network{Digest: digest}, &weights.File{
			Tensors:  weights.Tensors{"w": {Shape: []int{1}, Data: []float32{weight}}},
			Metadata: map[string]string{"note": note},
		})
	}
	hashes := []string{hash("a", 1, "x"), hash("a", 1, "x"), hash("b", 1, "x"), hash("a", 2, "x"), hash("a", 1, "y")}
	slices.Sort(hashes)
	if distinct := len(slices.Compact(hashes)); distinct != 4 {
		t.Errorf("%d distinct hashes, want 4", distinct)
	}
}
