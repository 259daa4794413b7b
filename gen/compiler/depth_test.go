//go:build linux || darwin

package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"kiln/asm/target"
	"kiln/gen/compiler"
)

// BenchmarkDepth reports the time for each layer, which should not grow with their number.
func BenchmarkDepth(b *testing.B) {
	for _, kind := range []struct{ name, shape, layers string }{
		{"dense", "16", "dense: {units: 16, activation: relu}"},
		{"conv", "16, 32, 32", "conv: {filters: 16, kernel: 3, padding: 1}; batchnorm: {activation: relu}"},
	} {
		for _, depth := range []int{1000, 10_000} {
			unit := strings.Split(kind.layers, "; ")
			layers := strings.Repeat("\n- "+strings.Join(unit, "\n- "), depth/len(unit))
			net := parse(b, "input: {shape: ["+kind.shape+"]}\nlayers:"+layers+training)
			for i, mode := range []compiler.Mode{compiler.Predict, compiler.Train} {
				measure := func(work string, run func() error) {
					b.Run(fmt.Sprintf("%s/%s/%s/%d", work, kind.name, []string{"predict", "train"}[i], depth), func(b *testing.B) {
						for b.Loop() {
							must(b, run())
						}
						b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*depth), "µs/layer")
					})
				}
				measure("plan", func() error {
					_, err := compiler.Plan(net, target.AVX512, compiler.Options{Mode: mode})
					return err
				})
				measure("sources", func() error {
					_, err := compiler.Sources(net, compiler.Options{Mode: mode, Package: "model", ISAs: []string{"avx512"}})
					return err
				})
			}
		}
	}
}
