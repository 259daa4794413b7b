package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"kiln/gen/output"
	"kiln/gen/tools/training"
	"kiln/runtime/child/train"
	"kiln/runtime/system/interrupt"
	"kiln/spec"
)

type trainCommand struct {
	Spec   string  `arg:"" help:"The network's YAML file."`
	Data   string  `required:"" placeholder:"PATH" help:"A table (CSV, TSV, xlsx, Parquet, JSON), a folder of pictures, sounds or IDX files, or an .npz file."`
	Test   string  `placeholder:"PATH" help:"Data to test the weights on (default: the test part of --data, if it has one)."`
	Init   string  `placeholder:"FILE" help:"Start from these weights. The last layer may differ."`
	Seed   *uint64 `placeholder:"N" help:"Use this seed instead of the spec's."`
	Epochs *int    `placeholder:"N" help:"Train for this many epochs instead of the spec's."`
	Resume bool    `help:"Continue this run: fail if the checkpoint or the weights are another's, and do not train again if it has finished."`
	Report string  `placeholder:"FILE" help:"Write a web page that shows the run and what the network learned."`
	JSON   bool    `name:"json" help:"Print a line of JSON for each epoch, and one for the test."`
	Output string  `required:"" short:"o" placeholder:"FILE" help:"The weights to write, as safetensors."`
	compileFlags
}

func (c *trainCommand) Validate() error {
	if c.Epochs != nil && *c.Epochs < 1 {
		return errors.New("--epochs must be at least 1")
	}
	return nil
}

func (c *trainCommand) Run() error {
	if err := c.checkOutputs(); err != nil {
		return err
	}
	net, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	options := training.Options{
		Data: c.Data, Test: c.Test, Init: c.Init, Output: c.Output, Seed: c.Seed, Epochs: c.Epochs, Resume: c.Resume,
		Progress: term.IsTerminal(int(os.Stderr.Fd())), Compile: c.options(),
	}
	printer := &trainPrinter{json: c.JSON, output: c.Output}
	if c.Report != "" {
		return c.trainAndReport(net, options, printer.print)
	}
	return runTraining(net, options, printer.print)
}

func (c *trainCommand) checkOutputs() error {
	files := []output.File{output.Weights.At(c.Output)}
	if c.Report != "" {
		if output.Same(c.Report, train.CheckpointPath(c.Output)) {
			return fmt.Errorf("%s: the report and the checkpoint need a file each", c.Report)
		}
		files = append(files, output.Page.At(c.Report))
	}
	return output.Check([]string{c.Spec, c.Data, c.Test, c.Init}, files...)
}

// runTraining lets the first Ctrl-C write a checkpoint, and a second end kiln at once.
func runTraining(net *spec.Network, options training.Options, handle func(train.Event)) error {
	trainer, err := training.Prepare(net, options)
	if err != nil {
		return err
	}
	err = interrupt.During(func(ctx context.Context) error { return trainer.Run(ctx, handle) })
	if errors.Is(err, training.ErrInterrupted) {
		fmt.Fprintln(os.Stderr, "interrupted; to continue, run the same command with --resume")
		return exitCode(train.ExitInterrupted)
	}
	return err
}
