// Command kiln compiles neural networks, described in YAML, to Go and assembly.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"kiln/runtime/system/arguments"
)

// commands lists the commands in the order of the help. Each has a file of its own.
type commands struct {
	Init      initCommand      `cmd:"" help:"Look at data, and write a spec that suits it."`
	Check     checkCommand     `cmd:"" help:"Check a spec, and list its layers with their shapes and costs."`
	Train     trainCommand     `cmd:"" help:"Train a network, and write its weights."`
	Gradcheck gradcheckCommand `cmd:"" help:"Check the generated gradients against central differences."`
	Quantize  quantizeCommand  `cmd:"" help:"Turn weights into int8, calibrated on data, and measure the loss."`
	Build     buildCommand     `cmd:"" help:"Build a static program that predicts, evaluates and serves."`
	Gen       genCommand       `cmd:"" help:"Generate a Go package."`
	Predict   predictCommand   `cmd:"" help:"Predict samples, with no build step."`
	Eval      evalCommand      `cmd:"" help:"Measure weights on labelled data, with no build step."`
	Bench     benchCommand     `cmd:"" help:"Time a network's prediction and training, layer by layer."`
	Weights   weightsCommand   `cmd:"" help:"Move weights to and from text."`
	Import    importCommand    `cmd:"" help:"Turn an ONNX model or a Hugging Face folder into a spec and weights."`
	Export    exportCommand    `cmd:"" help:"Write a network as an ONNX model."`
	Schema    schemaCommand    `cmd:"" help:"Print the JSON Schema of specs, for editors."`
	Version   versionCommand   `cmd:"" help:"Print kiln's version."`
}

// exitCode ends kiln without a message, for a failure that is already explained.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() {
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	os.Args = arguments.JoinNegatives(os.Args)
	err := kong.Parse(&commands{},
		kong.Name("kiln"),
		kong.Description("Compile a neural network, described in YAML, to Go and assembly."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	).Run()
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	}
	if err != nil {
		// Errors start with the file that they concern, where editors look for it.
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
