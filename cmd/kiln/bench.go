package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"kiln/gen/compiler"
	"kiln/gen/parameters"
	"kiln/gen/tools/bench"
	"kiln/gen/tools/training"
	"kiln/runtime/weights"
	"kiln/spec"
)

type benchCommand struct {
	Spec    string        `arg:"" help:"The network's YAML file."`
	Weights string        `short:"w" placeholder:"FILE" help:"Its weights; by default, fresh ones."`
	Window  time.Duration `default:"100ms" help:"Each figure is the median of five windows this long."`
	JSON    bool          `name:"json" help:"Print the timings, in seconds, as JSON."`
	compileFlags
}

func (c *benchCommand) Run() error {
	net, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	file := &weights.File{Tensors: parameters.Fresh(net, 0)}
	if c.Weights != "" {
		if file, err = parameters.Load(net, c.Weights); err != nil {
			return err
		}
	}
	set, err := compiler.Native(net, c.options())
	if err != nil {
		return err
	}
	options := c.options()
	if net.Train != nil {
		options.Batch = training.BatchToTime(net, options, note)
	}
	result, err := bench.Run(net, file, set, options, c.Window)
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err = fmt.Print(result.Table())
	return err
}
