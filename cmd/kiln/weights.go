package main

import (
	"errors"
	"fmt"
	"os"

	"kiln/gen/output"
	"kiln/gen/parameters"
	"kiln/gen/tools/weighttext"
	"kiln/runtime/weights"
	"kiln/spec"
)

type weightsCommand struct {
	Show showWeightsCommand `cmd:"" help:"Print weights as YAML."`
	Set  setWeightsCommand  `cmd:"" help:"Write weights that are given as text."`
}

type showWeightsCommand struct {
	Weights string   `arg:"" help:"The weights file."`
	Names   []string `arg:"" optional:"" name:"name" help:"Tensors or layers to print (default: all)."`
}

func (c *showWeightsCommand) Run() error {
	file, err := weights.Read(c.Weights)
	if err != nil {
		return err
	}
	text, err := weighttext.Format(file.Tensors, c.Names)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Weights, err)
	}
	_, err = os.Stdout.Write(text)
	return err
}

type setWeightsCommand struct {
	Spec        string   `arg:"" help:"The network's spec."`
	Assignments []string `arg:"" optional:"" name:"name=value" help:"A tensor and its values: nested lists, a flat list, or one number for all."`
	From        string   `placeholder:"FILE" help:"Read values from YAML such as 'weights show' prints; - for standard input."`
	Weights     string   `short:"w" placeholder:"FILE" help:"Start from these weights. Without them, every tensor must be given."`
	Adopt       bool     `help:"Let weights that were trained with other layers, or another mean and std, be used with this spec."`
	Output      string   `short:"o" required:"" placeholder:"FILE" help:"Write the weights here."`
}

func (c *setWeightsCommand) Run() error {
	if err := output.Check([]string{c.Spec, c.From, c.Weights}, output.Weights.At(c.Output)); err != nil {
		return err
	}
	net, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	file := &weights.File{Tensors: weights.Tensors{}}
	if c.Weights != "" {
		if file, err = parameters.ReadFloat(c.Weights, note); err != nil {
			return err
		}
	}
	editor := weighttext.Editor{Shapes: parameters.Shapes(net), Tensors: file.Tensors}
	err = c.read(editor)
	for _, assignment := range c.Assignments {
		err = errors.Join(err, editor.Assign(assignment))
	}
	if err != nil {
		return err
	}
	if err := parameters.Check(net, file.Tensors); err != nil {
		return fmt.Errorf("%s: %w", c.Spec, err)
	}
	if c.Adopt {
		if err := parameters.Adopt(net, file.Metadata); err != nil {
			return fmt.Errorf("%s: %w", c.Weights, err)
		}
	}
	return output.Write(c.Output, file.Encode())
}

func (c *setWeightsCommand) read(editor weighttext.Editor) error {
	switch c.From {
	case "":
		return nil
	case "-":
		return editor.Read(os.Stdin, "stdin")
	}
	text, err := os.Open(c.From)
	if err != nil {
		return err
	}
	return errors.Join(editor.Read(text, c.From), text.Close())
}
