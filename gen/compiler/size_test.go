package compiler_test

import (
	"fmt"
	"testing"

	"kiln/gen/compiler"
	"kiln/spec"
)

// detector is like the backbone of a one-stage detector: few of its layers can share a whole kernel.
func detector(t testing.TB) *spec.Network {
	src := "input: {shape: [3, 640, 640]}\nlayers:"
	for filters := 16; filters <= 256; filters *= 2 {
		src += fmt.Sprintf(`
  - conv: {filters: %[1]d, kernel: 3, stride: 2, padding: 1, activation: silu}
  - conv: {name: split%[1]d, filters: %[1]d, kernel: 1, activation: silu}
  - conv: {filters: %[1]d, kernel: 3, padding: 1, activation: silu}
  - conv: {name: branch%[1]d, filters: %[1]d, kernel: 3, padding: 1, activation: silu}
  - concat: {from: [split%[1]d, branch%[1]d]}
  - conv: {filters: %[1]d, kernel: 1, activation: silu}`, filters)
	}
	return parse(t, src+"\n  - maxpool: {kernel: 5, stride: 1, padding: 2}")
}

func TestRecurringCodeIsWrittenOnce(t *testing.T) {
	const most = 1 << 20 // written out in full, each set's kernels take 2.5 MB
	for name, source := range sources(t, detector(t), compiler.Predict, "model") {
		if len(source) > most {
			t.Errorf("%s has %d bytes, want at most %d", name, len(source), most)
		}
	}
}

func BenchmarkSourcesOfADetector(b *testing.B) {
	for net := detector(b); b.Loop(); {
		sources(b, net, compiler.Predict, "model")
	}
}
