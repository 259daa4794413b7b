package main

import (
	"fmt"
	"os"

	"kiln/gen/emit/dataset"
	"kiln/gen/onnx/exporter"
	"kiln/gen/output"
	"kiln/gen/parameters"
	"kiln/runtime/data"
	"kiln/spec"
)

type exportCommand struct {
	Spec    string `arg:"" help:"The network's YAML file."`
	Weights string `required:"" short:"w" placeholder:"FILE" help:"Its weights, as safetensors."`
	Output  string `short:"o" required:"" placeholder:"MODEL.onnx" help:"Where to write the model."`
}

func (c *exportCommand) Run() error {
	if err := output.Check([]string{c.Spec, c.Weights}, output.Model.At(c.Output)); err != nil {
		return err
	}
	net, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	file, err := parameters.LoadFloat(net, c.Weights, note)
	if err != nil {
		return err
	}
	model, err := exporter.Model(net, file)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Weights, err)
	}
	if err := output.Write(c.Output, model); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "wrote", c.Output)
	if e, _ := data.Load(file.Metadata, dataset.Options(net)); e.Table != nil {
		fmt.Fprintf(os.Stderr, "note: like Forward, it takes encoded columns and gives scaled targets; its %s metadata says how they were made\n", data.MetadataKey)
	}
	return nil
}
