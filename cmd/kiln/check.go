package main

import (
	"fmt"
	"os"

	"kiln/gen/report/diagram"
	"kiln/gen/summary"
	"kiln/runtime/atomicfile"
	"kiln/spec"
)

type checkCommand struct {
	Spec   string `arg:"" help:"The network's YAML file."`
	Expand bool   `xor:"output" help:"Print the spec itself, flat, with its blocks expanded."`
	SVG    string `xor:"output" name:"svg" placeholder:"FILE" help:"Draw the network's diagram; - for standard output."`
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
	_, err = fmt.Print(summary.Table(net))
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
	if err := checkDistinct(c.SVG, c.Spec); err != nil {
		return err
	}
	return atomicfile.Write(c.SVG, svg)
}
