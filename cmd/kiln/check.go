package main

import (
	"fmt"
	"os"

	"kiln/gen/compiler"
	"kiln/gen/output"
	"kiln/gen/tools/report/diagram"
	"kiln/gen/tools/summary"
	"kiln/spec"
)

type checkCommand struct {
	Spec   string `arg:"" help:"The network's YAML file."`
	Expand bool   `xor:"output" help:"Print the spec itself, flat, with its blocks expanded."`
	SVG    string `xor:"output" name:"svg" placeholder:"FILE" help:"Draw the network's diagram; - for standard output."`
	Plan   bool   `xor:"output" help:"List the kernels: what is fused, the algorithm chosen, and how work is shared."`
	Passes bool   `xor:"output" help:"Print the compiler's intermediate form after each pass."`
}

func (c *checkCommand) Run() error {
	net, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	if c.SVG != "" {
		return c.draw(net)
	}
	if c.Expand {
		_, err = os.Stdout.Write(spec.Format(net))
		return err
	}
	return c.describe(net)
}

func (c *checkCommand) describe(net *spec.Network) error {
	set, err := compiler.Native(net, compiler.Options{})
	if err != nil {
		return err
	}
	text, modes := summary.Table(net)+"\n", []compiler.Mode{compiler.Predict}
	if net.Train != nil {
		modes = append(modes, compiler.Train)
	}
	for _, mode := range modes {
		options := compiler.Options{Mode: mode}
		if c.Passes {
			options.Dump = os.Stdout
		}
		program, err := compiler.Plan(net, set, options)
		if err != nil {
			return err
		}
		if text += summary.Memory(program); c.Plan {
			text += "\n" + summary.Plan(program) + "\n"
		}
	}
	_, err = fmt.Print(text)
	return err
}

func (c *checkCommand) draw(net *spec.Network) error {
	svg, err := diagram.SVG(net)
	if err != nil {
		return err
	}
	if c.SVG == "-" {
		_, err = os.Stdout.Write(svg)
		return err
	}
	if err := output.Check([]string{c.Spec}, output.Drawing.At(c.SVG)); err != nil {
		return err
	}
	return output.Write(c.SVG, svg)
}
