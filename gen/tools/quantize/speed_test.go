package quantize

import (
	"bytes"
	"encoding/gob"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kiln/asm/target"
	"kiln/gen/check/randomspec"
	"kiln/gen/compiler"
	"kiln/gen/emit/toolchain"
	"kiln/gen/parameters"
	"kiln/gen/tools/summary"
	"kiln/runtime/engine"
	"kiln/runtime/weights"
	"kiln/spec"
)

var specs = flag.String("specs", "../../../testdata/specs/*.yaml,../../../testdata/untuned/*.yaml", "patterns of the networks to time, between commas")

// BenchmarkInt8OverFloat32 prints how many times as fast each network is once quantised, on one core,
// for one sample and for a batch, with every kernel set that the processor has.
func BenchmarkInt8OverFloat32(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	var sets []string
	for _, set := range target.All {
		if _, err := engine.Choose(set.Name); err == nil && !set.BF16 {
			sets = append(sets, set.Name)
		}
	}
	rows, all := [][]string{append([]string{"network"}, sets...)}, map[string][][2]float64{}
	row := func(name string, of func(ratios []float64) float64) {
		cells := []string{name}
		for _, set := range sets {
			var one, batch []float64
			for _, ratio := range all[set] {
				one, batch = append(one, ratio[0]), append(batch, ratio[1])
			}
			cells = append(cells, fmt.Sprintf("%.2f; %.2f", of(one), of(batch)))
		}
		rows = append(rows, cells)
	}
	for pattern := range strings.SplitSeq(*specs, ",") {
		paths, err := filepath.Glob(pattern)
		if err != nil || paths == nil {
			b.Fatalf("%s names no specs (%v)", pattern, err)
		}
		for _, path := range paths {
			for set, ratio := range race(b, path, sets) {
				all[set] = append(all[set], ratio)
			}
			row(strings.TrimSuffix(filepath.Base(path), ".yaml"), func(ratios []float64) float64 { return ratios[len(ratios)-1] })
		}
	}
	row("geometric mean", geometricMean)
	row("worst", slices.Min)
	fmt.Printf("\nint8 over float32: one sample; a batch\n%s", summary.Align(rows, 1)) // the log of a benchmark is cut short
}

func geometricMean(values []float64) float64 {
	logs := 0.0
	for _, x := range values {
		logs += math.Log(x)
	}
	return math.Exp(logs / float64(len(values)))
}

const programs = `package main

import (
	"kiln/narrow"
	"kiln/wide"
)

var widePrograms, narrowPrograms = wide.PredictPrograms, narrow.PredictPrograms
`

// race quantises the layers that Run would try, with scales that are made up, and times the network both ways.
func race(b *testing.B, path string, sets []string) (ratios map[string][2]float64) {
	const batchValues, mostSamples = 1 << 19, 32
	must := func(err error) {
		b.Helper()
		if err != nil {
			b.Fatalf("%s: %v", path, err)
		}
	}
	net, err := spec.Load(path)
	must(err)
	wide := randomspec.Weights(net, 1)
	narrow, layers := maps.Clone(wide), new(Result).listLayers(net, false)
	for _, layer := range layers {
		parameters.Quantise(narrow, layer, 1.0/32)
	}
	for _, layer := range parameters.Shortcuts(net, layers) {
		parameters.ShareInput(narrow, layer)
	}
	files := toolchain.Files{"programs.go": []byte(programs)}
	files["main.go"], err = os.ReadFile("testdata/race/main.go")
	must(err)
	for name, tensors := range map[string]weights.Tensors{"wide": wide, "narrow": narrow} {
		parameters.Mark(net, tensors)
		sources, err := compiler.Sources(net, compiler.Options{ISAs: sets, Here: true, Package: name, Engine: toolchain.Engine})
		must(err)
		for file, source := range sources {
			files[name+"/"+file] = source
		}
	}
	child, err := toolchain.Command(files)
	must(err)
	var stdin, stdout bytes.Buffer
	must(gob.NewEncoder(&stdin).Encode(struct {
		Wide, Narrow weights.Tensors
		Samples      []float32
		Sets         []string
	}{wide, narrow, randomspec.Inputs(net, min(mostSamples, 1+batchValues/net.InputSize()), 1), sets}))
	child.Stdin, child.Stdout, child.Stderr = &stdin, &stdout, os.Stderr
	must(child.Run())
	must(gob.NewDecoder(&stdout).Decode(&ratios))
	return ratios
}
