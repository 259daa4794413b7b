package main

import (
	"fmt"

	"kiln/gen/gradcheck"
	"kiln/gen/parameters"
	"kiln/spec"
)

type gradcheckCommand struct {
	Spec    string `arg:"" help:"The network's YAML file."`
	Weights string `placeholder:"FILE" help:"Check at these weights, instead of random ones."`
	Seed    uint64 `help:"Decides the random inputs and weights."`
	ISA     string `name:"isa" help:"The kernel set to check. The default is KILN_ISA, or the best that the processor has."`
	Fault   string `placeholder:"LAYER" help:"Make this layer's backward pass 1% wrong, to see the check catch it."`
}

func (c *gradcheckCommand) Run() error {
	net, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	options := gradcheck.Options{Seed: c.Seed, ISA: c.ISA, Fault: c.Fault}
	if c.Weights != "" {
		file, err := parameters.Load(net, c.Weights)
		if err != nil {
			return err
		}
		options.Weights = file.Tensors
	}
	report, err := gradcheck.Check(net, options)
	if err != nil {
		return err
	}
	fmt.Print(report)
	return report.Err()
}
