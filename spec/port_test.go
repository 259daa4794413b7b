package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestPorts(t *testing.T) {
	n := mustLoad(t, "blocks/axes.yaml")
	var got []string
	for _, in := range n.Inputs {
		got = append(got, fmt.Sprint(in.Name, " ", in.Type, in.CallDims()))
	}
	for _, o := range n.Outputs {
		got = append(got, fmt.Sprint(o.Name, "=", o.Layer.Name, " ", o.Type, o.CallDims()))
	}
	const want = "picture uint8[-1 5 4 3], ids int32[-1 6], state float32[2 -1 4], " +
		"best=argmax1 int64[-1 7], tags=tags float32[-1 2 7], next=next float32[2 -1 4], whole=floor1 int32[-1 2 4]"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %s", strings.Join(got, ", "))
	}
	if n.InputSize() != 60+6+8 || n.OutputSize() != 7+14+8+8 || n.MainOutput().Name != "tags" || SizeOf(n.TrainedOutputs()) != 14 {
		t.Errorf("records of %d and %d, and the main output is %s", n.InputSize(), n.OutputSize(), n.MainOutput().Name)
	}
}

func TestWaysToWritePorts(t *testing.T) {
	const layers = "\nlayers: [relu: {name: r}, tanh: {name: t}]\n"
	for src, want := range map[string]string{
		"input: {shape: [2]}" + layers:                                                                             "input float32 > output=t",
		"inputs: {input: {shape: [2]}}" + layers + "outputs: {output: t}":                                          "input float32 > output=t",
		"input: {shape: [2], tokens: 3}" + layers + "outputs: [t, input]":                                          "input int64 > t=t input=input",
		"inputs: {x: {shape: [1], dims: []}}" + layers + "outputs: {t: , a: r, b: r}":                              "x float32 > t=t a=r b=r",
		"inputs: {'a: b': {shape: [2]}, '0': {shape: [1], type: bool}}" + layers + "outputs: {'yes': t, '0': '0'}": "a: b float32 0 bool > yes=t 0=0",
	} {
		n, got := mustParse(t, src), ""
		for _, in := range n.Inputs {
			got += fmt.Sprint(in.Name, " ", in.Type, " ")
		}
		got += ">"
		for _, o := range n.Outputs {
			got += " " + o.Name + "=" + o.Layer.Name
		}
		if got != want || n.Layers[0].From[0] != n.Input().Layer {
			t.Errorf("got %s, want %s", got, want)
		}
		checkRoundTrip(t, n)
	}
}

func TestFaultsInPorts(t *testing.T) {
	for inputs, want := range map[string]string{
		"name: none":      "needs input",
		"inputs: {}":      "inputs has 0 entries",
		"inputs: [a]":     "inputs must be a map",
		"inputs: {a: {}}": "needs shape",
		"input: {shape: [2]}\ninputs: {a: {shape: [2]}}": "keep one",
		"inputs: {a: {shape: [2]}, a: {shape: [2]}}":     `duplicate key "a"`,
		"inputs: {relu1: {shape: [2]}}":                  `the name "relu1" is already taken on line 1`,
		"input: {shape: [2], type: float64}":             `"float64"`,
		"input: {shape: [2], tokens: 0}":                 "tokens must be a whole number from 1 to 16777216",
		"input: {shape: [2], tokens: 3, type: float32}":  "their type cannot be float32",
		"input: {shape: [2], dims: [batch, 3]}":          "dims gives a sample 3 values, but its shape [2] has 2",
		"input: {shape: [2], dims: [batch, batch, 2]}":   "batch more than once",
		"input: {shape: [2], dims: [N, 2]}":              "a size, or the word batch",
	} {
		expectOne(t, inputs+"\nlayers: [relu]", want)
	}
	for outputs, want := range map[string]string{
		"[relu1]":                       `nothing reads the result of "tanh1"`,
		"[tanh2]":                       `5:11: no layer is named "tanh2"; did you mean tanh1?`,
		"[tanh1, tanh1]":                "listed twice",
		"[]":                            "empty list",
		"{}":                            "outputs has 0 entries",
		"{y: {type: int64}}":            `no layer is named "y"`,
		"{y: {form: tanh1}}":            "did you mean from?",
		"{y: {from: tanh1, dims: [3]}}": "dims gives a sample 3 values",
		"[tanh1]\nclasses: [a, b, c]":   "classes lists 3 names",
	} {
		expectOne(t, chain("[2]", "relu", "tanh")+"outputs: "+outputs, want)
	}
	expectOne(t, "inputs: {a: {shape: [2]}}\nlayers: [relu: {from: input}]", `no layer is named "input"`)
}
