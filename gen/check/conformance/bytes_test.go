package conformance

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kiln/asm/target"
	"kiln/gen/compiler"
)

// Each network takes another of int8's paths, which its plan must show.
var inBytes = []struct{ name, shows, source string }{
	{"residual", "maxpool; int8", `
input: {shape: [3, 13, 15]}
layers:
  - conv: {filters: 21, kernel: 3}
  - batchnorm: {activation: relu}
  - maxpool: {name: stem, kernel: 3, stride: 2, padding: 1}
  - conv: {name: branch, filters: 21, kernel: 3, padding: 1}
  - add: {name: block, from: [branch, stem], activation: relu}
  - conv: {filters: 7, kernel: 1, activation: relu6}
  - conv: {name: last, filters: 21, kernel: 1}
  - add: {from: [last, block, stem]}`},
	{"signed", "maxpool; int8", `
input: {shape: [2, 9, 10]}
layers:
  - conv: {filters: 70, kernel: 1, activation: tanh}
  - maxpool: {kernel: 2, ceil: true}
  - conv: {filters: 5, kernel: 3, padding: 1}`},
	{"pooled", "maxpool, quantise, to int8; int8", `
input: {shape: [9, 8, 10]}
layers:
  - conv: {filters: 19, kernel: 3, activation: relu}
  - maxpool: {kernel: 2}
  - conv: {filters: 5, kernel: 2}`},
	{"single", "conv, bias, silu, quantise, to int8", `
input: {shape: [1, 9, 37], mean: 0.5, std: 0.5}
layers:
  - conv: {filters: 4, kernel: [3, 7], padding: [1, 2], stride: [1, 2], activation: relu}
  - conv: {filters: 4, kernel: 3, padding: 1, groups: 4, activation: silu}
  - conv: {filters: 8, kernel: 3, padding: 1, activation: gelu}
  - conv: {filters: 3, kernel: 1}`},
	{"row", "find NaN, normalise", `
input: {shape: [1, 65], mean: 0.25}
layers: [conv: {filters: 1, kernel: 2, stride: 3, padding: 1}]`},
	{"tiledpool", "maxpool, quantise, to int8; int8, Winograd", `
input: {shape: [48, 8, 12]}
layers:
  - conv: {filters: 48, kernel: 3, padding: 1}
  - maxpool: {kernel: 2}
  - conv: {filters: 5, kernel: 1}`},
	{"tiled", "int8, Winograd", `
input: {shape: [64, 8, 12]}
layers:
  - relu: {name: start}
  - conv: {name: branch, filters: 64, kernel: 3, padding: 1}
  - add: {from: [branch, start]}`},
}

func TestValuesThatStayInBytes(t *testing.T) {
	var subjects []subject
	for _, c := range inBytes {
		s := quantisedWhere(parse(t, c.name, c.source), 1, func(*rand.Rand) bool { return true })
		program, err := compiler.Plan(s.net, target.AVX512VNNI, compiler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(program.String(), c.shows) {
			t.Errorf("%s: want %q in\n%v", c.name, c.shows, program)
		}
		for _, op := range program.Ops {
			for _, read := range op.Reads() {
				if op.Core != nil && read.Size == op.Space && read.PerWord <= 1 && slices.Contains(op.What, "add") {
					t.Errorf("%s: %v reads %q in float32", c.name, op, read.Name)
				}
			}
		}
		subjects = append(subjects, s)
	}
	checkWith(t, subjects, int8Sets())
}
