package main

import (
	"fmt"
	"os"

	"kiln/gen/dataset"
	"kiln/gen/onnx/exporter"
	"kiln/runtime/atomicfile"
	"kiln/runtime/data"
)

type exportCommand struct {
	Spec    string `arg:"" help:"The network's YAML file."`
	Weights string `required:"" short:"w" placeholder:"FILE" help:"Its weights, as safetensors."`
	Output  string `short:"o" required:"" placeholder:"MODEL.onnx" help:"Where to write the model."`
}

func (c *exportCommand) Run() error {
	if err := checkDistinct(c.Output, c.Spec, c.Weights); err != nil {
		return err
	}
	loaded, err := modelFlags{Spec: c.Spec, Weights: c.Weights}.load()
	if err != nil {
		return err
	}
	model, err := exporter.Model(loaded.Net, loaded.Weights)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Weights, err)
	}
	if err := atomicfile.Write(c.Output, model); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "wrote", c.Output)
	if e, _ := data.Load(loaded.Weights.Metadata, dataset.Options(loaded.Net)); e.Table != nil {
		fmt.Fprintf(os.Stderr, "note: like Forward, it takes encoded columns and gives scaled targets; its %s metadata says how they were made\n", data.MetadataKey)
	}
	return nil
}
