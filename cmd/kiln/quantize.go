package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"kiln/gen/output"
	"kiln/gen/parameters"
	"kiln/gen/tools/quantize"
	"kiln/spec"
)

type quantizeCommand struct {
	Spec    string  `arg:"" help:"The network's YAML file."`
	Weights string  `required:"" short:"w" placeholder:"FILE" help:"Its float32 weights."`
	Data    string  `required:"" placeholder:"PATH" help:"Labelled data, as for training, of which only the training part is calibrated on. An imported model without classes needs no labels."`
	Test    string  `placeholder:"PATH" help:"Data to measure the loss on (default: the test part of --data, or else its training part)."`
	MaxLoss float64 `default:"1" placeholder:"POINTS" help:"Write nothing if accuracy or the mean F1 score falls by more points than this, the RMSE rises by more percent, or the cosine falls by more hundredths (default: 1)."`
	All     bool    `help:"Quantise layers that it makes no faster too, for a smaller file."`
	JSON    bool    `name:"json" help:"Print JSON."`
	Output  string  `required:"" short:"o" placeholder:"FILE" help:"The quantised weights to write."`
}

func (c *quantizeCommand) Validate() error {
	if !(c.MaxLoss >= 0) {
		return errors.New("--max-loss must be 0 or more")
	}
	return nil
}

func (c *quantizeCommand) Run() error {
	if err := output.Check([]string{c.Spec, c.Weights, c.Data, c.Test}, output.Weights.At(c.Output)); err != nil {
		return err
	}
	net, err := spec.Load(c.Spec)
	if err != nil {
		return err
	}
	file, err := parameters.Load(net, c.Weights)
	if err != nil {
		return err
	}
	if file.Tensors.QuantisedLayers() != nil {
		return fmt.Errorf("%s: these weights are quantised already; give the float32 ones", c.Weights)
	}
	result, err := quantize.Run(net, file, quantize.Options{Data: c.Data, Test: c.Test, MaxLoss: c.MaxLoss, All: c.All, Note: note})
	if err == nil {
		err = c.print(result)
	}
	if err != nil {
		return err
	}
	if result.Loss() > c.MaxLoss {
		return fmt.Errorf("%s: not written, since int8 %s and --max-loss is %g", c.Output, result.Change(), c.MaxLoss)
	}
	encoded := result.File.Encode()
	if err := output.Write(c.Output, encoded); err != nil {
		return err
	}
	if result.Layers == nil {
		note(fmt.Sprintf("wrote %s, all in float32: no layer would be faster in int8 (--all quantises them anyway)", c.Output))
	} else {
		note(fmt.Sprintf("wrote %s, %.0f%% of the size in float32", c.Output, 100*float64(len(encoded))/float64(len(file.Encode()))))
	}
	return nil
}

func (c *quantizeCommand) print(result *quantize.Result) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result.Figures())
	}
	_, err := fmt.Print(result)
	return err
}
