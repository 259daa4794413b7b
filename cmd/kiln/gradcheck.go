package main

import (
	"errors"
	"fmt"
	"os"

	"kiln/gen/check/gradcheck"
	"kiln/gen/parameters"
	"kiln/gen/tools/explain"
	"kiln/runtime/weights"
	"kiln/spec"
)

type gradcheckCommand struct {
	Spec    string `arg:"" help:"The network's YAML file."`
	Weights string `short:"w" placeholder:"FILE" help:"Check at these weights, instead of random ones."`
	Seed    uint64 `placeholder:"N" help:"Decides the random inputs and weights."`
	ISA     string `name:"isa" placeholder:"NAME" help:"The kernel set to check. The default is KILN_ISA, or the best that the processor has."`
	Fault   string `placeholder:"LAYER" help:"Make this layer's backward pass 1% wrong, to see the check catch it."`
	Explain bool   `help:"Instead, print one sample's pass: each layer's outputs, deltas and gradients, beside the finite differences."`
	Input   string `placeholder:"X,..." help:"With --explain: the sample's values."`
	Target  string `placeholder:"Y,..." help:"With --explain: its target values, or its class."`
}

func (c *gradcheckCommand) Validate() error {
	switch {
	case !c.Explain && c.Input+c.Target != "":
		return errors.New("--input and --target go with --explain")
	case c.Explain && c.ISA+c.Fault != "":
		return errors.New("--explain runs no kernels, so it takes neither --isa nor --fault")
	}
	return nil
}

func (c *gradcheckCommand) Run() error {
	net, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	options := gradcheck.Options{Seed: c.Seed, ISA: c.ISA, Fault: c.Fault}
	if c.Weights != "" {
		file, err := parameters.LoadFloat(net, c.Weights, note)
		if err != nil {
			return err
		}
		options.Weights = file.Tensors
	}
	if c.Explain {
		return c.explain(net, options.Weights)
	}
	report, err := gradcheck.Check(net, options)
	if err != nil {
		return err
	}
	fmt.Print(report)
	return report.Err()
}

func (c *gradcheckCommand) explain(net *spec.Network, tensors weights.Tensors) error {
	if tensors == nil {
		tensors = parameters.Fresh(net, c.Seed)
	}
	text, err := explain.Text(net, tensors, explain.Sample{Input: c.Input, Target: c.Target})
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}
