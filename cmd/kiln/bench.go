package main

import (
	"cmp"
	"encoding/json"
	"errors"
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
	Batch   int           `placeholder:"N" help:"The samples in a step of training; by default, the spec's."`
	Length  int           `placeholder:"N" help:"The length of each ragged sample; by default, 128 or the maximum."`
	Cores   int           `placeholder:"N" help:"Also estimate latency and training on N cores."`
	JSON    bool          `name:"json" help:"Print the timings, in seconds, as JSON."`
	compileFlags
}

func (c *benchCommand) Run() error {
	net, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	if err := c.fit(net); err != nil {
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
	result, err := bench.Run(net, file, set, options, bench.Options{Window: c.Window, Length: c.Length, Cores: c.Cores})
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err = fmt.Print(result.Table())
	return err
}

// fit checks the flags against a network, and applies them.
func (c *benchCommand) fit(net *spec.Network) error {
	const usualLength, mostCores = 128, 4096
	switch longest := net.MaxLength(); {
	case c.Window < time.Millisecond:
		return errors.New("--window must be at least 1ms")
	case c.Cores < 0 || c.Cores > mostCores:
		return fmt.Errorf("--cores must be from 1 to %d", mostCores)
	case c.Batch < 0:
		return errors.New("--batch must be at least 1")
	case c.Batch > 0 && net.Train == nil:
		return fmt.Errorf("--batch is for training, and %s has no train section", c.Spec)
	case c.Length != 0 && longest == 0:
		return fmt.Errorf("--length is for ragged inputs, and %s has none", c.Spec)
	case c.Length < 0 || c.Length > longest:
		return fmt.Errorf("--length must be from 1 to %d", longest)
	case c.Batch > 0:
		net.Train.Batch = c.Batch
	}
	c.Length = cmp.Or(c.Length, min(usualLength, net.MaxLength()))
	return nil
}
