package compiler_test

import (
	"bytes"
	"fmt"
	"go/format"
	"path"
	"testing"

	"kiln/gen/compiler"
	"kiln/gen/emit/toolchain"
	"kiln/spec"
)

func parse(t testing.TB, src string) *spec.Network {
	t.Helper()
	net, err := spec.Parse("test.yaml", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func sources(t testing.TB, net *spec.Network, mode compiler.Mode, pkg string) map[string][]byte {
	t.Helper()
	files, err := compiler.Sources(net, compiler.Options{Mode: mode, Package: pkg, Engine: toolchain.Engine})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestSourcesAreRepeatableAndFormatted(t *testing.T) {
	for file, mode := range map[string]compiler.Mode{"blocks/tour": compiler.Train, "specs/lenet5": compiler.Gradients, "specs/resnet8": compiler.Predict} {
		net, err := spec.Load("../../testdata/" + file + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		first, second := sources(t, net, mode, "model"), sources(t, net, mode, "model")
		for name, source := range first {
			if len(first) != len(second) || !bytes.Equal(source, second[name]) {
				t.Errorf("%s: %s differs the second time", file, name)
			}
			if path.Ext(name) != ".go" {
				continue
			}
			if formatted, err := format.Source(source); err != nil || !bytes.Equal(formatted, source) {
				t.Errorf("%s: %s is not as gofmt leaves it (%v)", file, name, err)
			}
		}
	}
}

const training = "\nloss: mse\ntrain: {optimizer: sgd, lr: 0.1, momentum: 0.9, batch: 16, epochs: 1}"

func imageNetwork(t testing.TB, side int) *spec.Network {
	return parse(t, fmt.Sprintf(`
input: {shape: [3, %[1]d, %[1]d], mean: 0.5, std: 0.25}
layers:
  - conv: {filters: 16, kernel: 3, padding: 1, activation: relu}
  - maxpool: {kernel: 3, stride: 2, padding: 1}
  - conv: {filters: 16, kernel: 3, padding: 1}
  - batchnorm: {activation: relu}
  - conv: {filters: 16, kernel: 3, stride: 2, groups: 16}
  - flatten
  - dense: {units: 2}`, side)+training)
}

// A prime side takes the most code, since every loop over it leaves a remainder.
func TestCodeForLargeImagesIsBounded(t *testing.T) {
	for _, side := range []int{997, 1000} {
		for mode, most := range map[compiler.Mode]int{compiler.Predict: 50_000, compiler.Train: 120_000} {
			lines := 0
			for _, source := range sources(t, imageNetwork(t, side), mode, "model") {
				lines += bytes.Count(source, []byte("\n"))
			}
			if lines > most {
				t.Errorf("%[1]dx%[1]d, mode %d: %d lines, want at most %d", side, mode, lines, most)
			}
		}
	}
}

func BenchmarkSources(b *testing.B) {
	for _, side := range []int{100, 1000} {
		for name, mode := range map[string]compiler.Mode{"predict": compiler.Predict, "train": compiler.Train} {
			b.Run(fmt.Sprintf("%[1]dx%[1]d/%s", side, name), func(b *testing.B) {
				for net := imageNetwork(b, side); b.Loop(); {
					sources(b, net, mode, "model")
				}
			})
		}
	}
}
