package main

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
)

// newFormat1Workspace holds a copy of files that an earlier kiln wrote.
func newFormat1Workspace(t *testing.T) *workspace {
	w := newWorkspace(t, nil)
	w.must(os.CopyFS(w.dir, os.DirFS("../../testdata/format1")))
	return w
}

type answer struct {
	Source, Label      string
	Probability, Value float64
}

func (w *workspace) answers(lines string) (answers []answer) {
	w.Helper()
	for line := range strings.Lines(lines) {
		var a answer
		w.must(json.Unmarshal([]byte(line), &a))
		answers = append(answers, a)
	}
	return answers
}

func withinRounding(a, b float64) bool { return math.Abs(a-b) <= 1e-4*max(1, math.Abs(b)) }

func sameAnswer(a, b answer) bool {
	return a.Source == b.Source && a.Label == b.Label && withinRounding(a.Probability, b.Probability) && withinRounding(a.Value, b.Value)
}

func TestFormat1WeightsGiveTheSameAnswers(t *testing.T) {
	t.Parallel()
	for name, arguments := range map[string]string{
		"grade":    "grade.yaml -w grade.safetensors new.csv",
		"price":    "price.yaml -w price.safetensors new.csv",
		"pictures": "pictures.yaml -w pictures.safetensors pictures",
		"signals":  "signals.yaml -w signals.safetensors signals.npy",
		"bytes":    "bytes.yaml -w bytes.safetensors bytes.npy",
		"int8":     "signals.yaml -w int8.safetensors signals.npy",
		"imported": "imported/model.yaml -w imported/model.safetensors pictures",
	} {
		t.Run(name, func(t *testing.T) {
			w := newFormat1Workspace(t)
			got, want := w.answers(w.run("kiln predict --json "+arguments)), w.answers(w.read(name+".jsonl"))
			if len(want) == 0 || !slices.EqualFunc(got, want, sameAnswer) {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		})
	}
}

func TestFormat1CheckpointsResume(t *testing.T) {
	t.Parallel()
	for name, data := range map[string]string{"grade": "fruit.csv", "price": "fruit.csv", "signals": "signals.npz"} {
		t.Run(name, func(t *testing.T) {
			w := newFormat1Workspace(t)
			train := "kiln train " + name + ".yaml --data " + data + " --resume -o " + name
			w.run(train, "resuming in epoch")
			got := w.tensors(name)
			for tensor, want := range w.tensors(name + ".safetensors") {
				if !slices.EqualFunc(got[tensor].Data, want.Data, func(a, b float32) bool { return withinRounding(float64(a), float64(b)) }) {
					t.Errorf("%s: got %v, want %v", tensor, got[tensor].Data, want.Data)
				}
			}
			w.run(train+".safetensors", "finished already")
		})
	}
}
