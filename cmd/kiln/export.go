package main

import (
	"fmt"
	"os"

	"kiln/gen/onnx/exporter"
	"kiln/gen/parameters"
	"kiln/runtime/atomicfile"
	"kiln/spec"
)

type exportCommand struct {
	Spec    string `arg:"" help:"The network's spec."`
	Weights string `required:"" placeholder:"FILE" help:"Its weights."`
	Output  string `short:"o" required:"" placeholder:"MODEL.onnx" help:"Where to write the model."`
}

func (c *exportCommand) Run() error {
	network, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	file, err := parameters.Load(network, c.Weights)
	if err != nil {
		return err
	}
	model, err := exporter.Model(network, file)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Weights, err)
	}
	if err := atomicfile.Write(c.Output, model); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "wrote", c.Output)
	return nil
}
