package main

import (
	"fmt"
	"os"

	"kiln/gen/compiler"
	"kiln/gen/emit"
	"kiln/gen/parameters"
	"kiln/spec"
)

// compileFlags are the choices that every command that compiles kernels offers.
type compileFlags struct {
	Precision string `enum:"float32,bf16" default:"float32" help:"With bf16, multiply in bfloat16 where that is faster. For int8, see kiln quantize."`
}

func (f compileFlags) options() compiler.Options {
	return compiler.Options{BF16: f.Precision == "bf16"}
}

// modelFlags name a network and its weights.
type modelFlags struct {
	Spec    string `arg:"" help:"The network's YAML file."`
	Weights string `required:"" short:"w" placeholder:"FILE" help:"Its weights, as safetensors."`
	compileFlags
}

func (f modelFlags) load() (emit.Model, error) {
	net, err := spec.Load(f.Spec)
	if err != nil {
		return emit.Model{}, err
	}
	file, err := parameters.Map(net, f.Weights)
	return emit.Model{Net: net, Weights: file, Compile: f.options()}, err
}

// shippedFlags are for the commands whose output runs on other machines.
type shippedFlags struct {
	modelFlags
	Targets []string `placeholder:"NAME" help:"Keep only these kernels: amd64, arm64, or sets such as avx2, neon and generic (default: all)."`
}

func (f shippedFlags) load() (emit.Model, error) {
	sets, err := compiler.SetsOf(f.Targets)
	if err != nil {
		return emit.Model{}, fmt.Errorf("--targets: %w", err)
	}
	collectSoonIfLarge(f.Weights)
	model, err := f.modelFlags.load()
	model.Compile.ISAs = sets
	return model, err
}

// note tells the user something that is not a result.
func note(text string) { fmt.Fprintln(os.Stderr, text) }
