package spec

import (
	"slices"
	"strings"
	"testing"
)

const twoSizes = `name: net
input: {shape: {per_size: [[3, 4, 4], [3, 8, 6]]}}
layers:
  - conv: {filters: 2, kernel: 1}
  - tensor: {name: {per_size: [small, large]}, shape: {per_size: [[1, 4, 4], [1, 8, 6]]}}
  - add: {from: {per_size: [[conv1, small], [conv1, large]]}}
`

func TestEachSizeIsReadAndWrittenBack(t *testing.T) {
	longer := "name: net\ninput: {shape: {per_size: [[2], [3]]}}\nlayers: {per_size: [[relu], [relu, tanh]]}\n"
	for _, src := range []string{longer, twoSizes} {
		net, err := Parse("net.yaml", []byte(src))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(Format(net.Clone())); got != src {
			t.Errorf("got\n%s\nwant\n%s", got, src)
		}
	}
	net, _ := Parse("net.yaml", []byte(twoSizes))
	var names []string
	for _, p := range net.AllParameters() {
		names = append(names, p.Name)
	}
	if !slices.Equal(names, []string{"conv1.weight", "conv1.bias", "small.weight", "large.weight"}) ||
		len(net.OtherSizes) != 1 || !slices.Equal(net.OtherSizes[0].Output().Shape, Shape{2, 8, 6}) {
		t.Errorf("got the tensors %v, and the other sizes %v", names, net.OtherSizes)
	}
}

func TestSizesMustAgree(t *testing.T) {
	const input = "input: {shape: {per_size: [[2], [3]]}}\n"
	for src, want := range map[string]string{
		input + "layers: [dense: {units: 1}]":                                   "2:10: dense1.weight is [1, 3] at size 2",
		input + "layers: [{per_size: [relu, tanh, abs]}]":                       "3 values here, but 2 on line 1",
		input + "layers: [{per_size: [relu]}]":                                  "give from 2 to 16",
		input + "layers: [slice: {start: {per_size: [1, 3]}}]":                  "keeps none",
		input + "layers: [relu]\noutputs: {per_size: [{a: relu1}, {b: relu1}]}": "other ports",
		"input: {shape: [2]}\nlayers: [{per_size: [relu, tanh]}]":               "could not choose",
	} {
		if _, err := Parse("net.yaml", []byte(src)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", src, err, want)
		}
	}
}
