package main

import (
	"fmt"
	"os"

	"kiln/gen/summary"
	"kiln/spec"
)

type checkCommand struct {
	Spec   string `arg:"" help:"The network's YAML file."`
	Expand bool   `help:"Print the spec itself, flat, with its blocks expanded."`
}

func (c *checkCommand) Run() error {
	net, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	if c.Expand {
		_, err = os.Stdout.Write(spec.Format(net))
		return err
	}
	_, err = fmt.Print(summary.Table(net))
	return err
}
