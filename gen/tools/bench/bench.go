// Package bench measures a network's generated code on this machine.
package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"

	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/gen/compiler"
	"kiln/gen/compiler/codegen"
	"kiln/gen/emit/describe"
	"kiln/gen/emit/toolchain"
	"kiln/gen/parameters"
	timing "kiln/runtime/child/bench"
	"kiln/runtime/engine"
	"kiln/runtime/weights"
	"kiln/spec"
)

// Result is a network's timings.
type Result struct {
	timing.Report
	Network string
	ISA     string
	Lanes   int // of a vector
	Length  int `json:",omitempty"` // of each sample, if they are ragged
	// PeakRate is the float32 operations that one core can do in a second.
	PeakRate float64
}

// Options says how to time a network.
type Options = timing.Options

const child = `package main

import (
	"log"

	"kiln/runtime/child/bench"
	"kiln/runtime/model"
)

func main() {
	log.SetFlags(0)
	limits := bench.Limits{Peak: peak, Read: read, Rewrite: rewrite, SweepWords: %d}
	if err := bench.Main(bench.Subject{Predict: PredictPrograms, Train: %s, Limits: limits, Inputs: %#v, Options: %#v}); err != nil {
		log.Fatal(err)
	}
}
`

// Run compiles a network, at its first size, and times it. Each figure is the median of five windows.
func Run(network *spec.Network, file *weights.File, set target.Set, options compiler.Options, how Options) (*Result, error) {
	options.ISAs, options.Here = []string{set.Name}, engine.AllowsTuning(file.Tensors)
	options.Package, options.Engine = "main", toolchain.Engine
	files, err := codegen.Limits(set, codegen.Package{Name: options.Package, Engine: options.Engine})
	if err != nil {
		return nil, err
	}
	modes, train := []compiler.Mode{compiler.Predict}, "nil"
	if network.Train != nil && file.Tensors.QuantisedLayers() == nil {
		modes, train = append(modes, compiler.Train), "TrainPrograms"
	}
	for _, options.Mode = range modes {
		sources, err := compiler.Sources(network, options)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, sources)
	}
	files["main.go"] = fmt.Appendf(nil, child, kernel.SweepWords, train, describe.Inputs(network), how)
	command, err := toolchain.Command(files)
	if err != nil {
		return nil, err
	}
	own := &weights.File{Tensors: parameters.Only(network, file.Tensors)}
	var output bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(own.Encode()), &output, os.Stderr
	if err := toolchain.Run(command); err != nil {
		return nil, fmt.Errorf("the benchmark failed: %w", err)
	}
	result := &Result{Network: network.Name, ISA: set.Name, Lanes: set.Lanes, Length: how.Length}
	if err := json.Unmarshal(output.Bytes(), &result.Report); err != nil {
		return nil, err
	}
	result.PeakRate = float64(kernel.Peak{}.Operations(set)) / result.Peak
	return result, nil
}
