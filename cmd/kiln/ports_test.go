package main

import (
	"strings"
	"testing"

	"kiln/gen/emit/toolchain"
	"kiln/runtime/data/datatest"
)

// stateful has ports of several types, names that are no Go names, and a batch that is not first.
const stateful = `inputs:
  input_ids: {shape: [2], tokens: 5}
  "state:0": {shape: [2], dims: [2, batch]}
  "2 keep": {shape: [2], type: bool}
layers:
  - add: {name: sum, from: [input_ids, "state:0"]}
  - where: {name: next, from: ["2 keep", sum, "state:0"]}
  - argmax: {name: best, axis: 0}
  - compare: {name: rose, from: [next, "state:0"], is: greater}
outputs:
  best: {type: int32, dims: [batch]}
  "next` + "`" + `state": {from: next, dims: [2, batch]}
  rose: {type: bool}
`

const statefulTest = `package stateful

import (
	"fmt"
	"reflect"
	"testing"
)

func TestRun(t *testing.T) {
	m, _ := New()
	in := Inputs{
		InputIDs:   Tensor[int64]{[]int{3, 2}, []int64{1, 0, 0, 2, 4, 3}},
		State0:     Tensor[float32]{[]int{2, 3}, []float32{1, 2, 3, 0, 0, 0}},
		Input2Keep: Tensor[bool]{[]int{3, 2}, []bool{true, true, true, true, false, true}},
	}
	var out Outputs
	step := func() {
		if err := m.Run(&out, &in); err != nil {
			t.Fatal(err)
		}
		in.State0 = out.NextState
	}
	step()
	step()
	if got := fmt.Sprint(out); got != "{{[3] [0 1 1]} {[2 3] [3 2 3 0 4 6]} {[3 2] [true false false true false true]}}" {
		t.Errorf("got %s", got)
	}
	if count := testing.AllocsPerRun(20, step); count > 0 {
		t.Errorf("a call allocates %v times", count)
	}
	if tag := reflect.TypeOf(out).Field(1).Tag.Get("kiln"); tag != "next\x60state" {
		t.Errorf("the tag is %q", tag)
	}
}
`

const twoSizes = `input: {shape: {per_size: [[1, 4, 8], [1, 8, 4]]}}
layers:
  - conv: {name: same, filters: 1, kernel: 1}
  - tensor: {name: {per_size: [wide, tall]}, shape: {per_size: [[1, 4, 8], [1, 8, 4]]}}
  - add: {from: [same, {per_size: [wide, tall]}]}
`

const twoSizesTest = `package sizes

import (
	"slices"
	"testing"
)

func TestRun(t *testing.T) {
	m, _ := New()
	var out Outputs
	for _, shape := range [][]int{{1, 1, 4, 8}, {2, 1, 8, 4}} {
		if err := m.Run(&out, &Inputs{Tensor[float32]{shape, make([]float32, 32*shape[0])}}); err != nil || !slices.Equal(out.Output.Shape, shape) {
			t.Errorf("%v gives %v, %v", shape, out.Output.Shape, err)
		}
	}
	if m.Run(nil, &Inputs{}) == nil || m.Run(&out, nil) == nil {
		t.Error("a nil argument was accepted")
	}
	err := m.Run(&out, &Inputs{Tensor[float32]{[]int{1, 1, 8, 8}, make([]float32, 64)}})
	if want := "input \"input\" has the shape [1, 1, 8, 8], but the network takes [batch, 1, 4, 8] or [batch, 1, 8, 4]"; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
`

func TestGeneratedPackagesRunAnyPortsAndSizes(t *testing.T) {
	pins := toolchain.Pins()
	w := newWorkspace(t, map[string]string{
		"go.mod": strings.Replace(string(pins["go.mod"]), "module kiln", "module app", 1), "go.sum": string(pins["go.sum"]),
		"stateful.yaml": stateful, "sizes.yaml": twoSizes,
	})
	for name, test := range map[string]string{"stateful": statefulTest, "sizes": twoSizesTest} {
		w.writeFresh(name+".yaml", name+".safetensors")
		w.run("kiln gen " + name + ".yaml --weights " + name + ".safetensors --no-decoders -o " + name)
		w.write(name+"/run_test.go", test)
	}
	w.run("go test -vet=off ./...")
}

// marker says where a signal is above a level, which is its second input.
const marker = `inputs: {signal: {shape: [1, 6]}, level: {shape: [1]}}
classes: [below, above]
layers: [sub: {from: [signal, level]}, conv: {filters: 2, kernel: 1}]
loss: cross_entropy
train: {optimizer: adam, lr: 0.3, batch: 8, epochs: 10}
`

func TestSeveralInputsTrainToAClassAtEveryPosition(t *testing.T) {
	const samples = 40
	var signals, levels []float32
	var classes []uint8
	for i := range samples {
		levels = append(levels, float32(i%4))
		for position := range 6 {
			class := (i + position*position) % 3 % 2
			signals, classes = append(signals, levels[i]+float32(class)-0.5), append(classes, uint8(class))
		}
	}
	w := newWorkspace(t, map[string]string{"marker.yaml": marker, "q.json": `{"signal": [0, 3, 3, 1, 1, 1], "level": 2}`, "d.npz": string(datatest.Npz(t, 0, map[string][]byte{
		"signal": datatest.Npy(t, "<f4", []int{samples, 6}, signals), "level": datatest.Npy(t, "<f4", []int{samples}, levels),
		"y": datatest.Npy(t, "|u1", []int{samples, 6}, classes),
	}))})
	w.run("kiln train marker.yaml --data d.npz -o trained")
	w.run("kiln eval marker.yaml --weights trained d.npz --json", `"positions":6,"accuracy":1,`)
	w.run("kiln predict marker.yaml --weights trained q.json --json", `{"label":"above","share":0.33333334}],"map":[0,1,1,0,0,0]}`)
}
