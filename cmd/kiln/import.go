package main

import (
	"fmt"
	"os"
	"path/filepath"

	"kiln/gen/onnx/importer"
)

type importCommand struct {
	Model   string    `arg:"" help:"An ONNX file."`
	Shape   []int     `placeholder:"3,224,224" help:"The shape of a sample, in the model's order of axes, if the model leaves it open."`
	Classes string    `placeholder:"NAMES|FILE" help:"The name of each class: a list with commas, or a file with one on each line."`
	Mean    []float64 `placeholder:"X" help:"What to subtract from the input: a number, or one per channel."`
	Std     []float64 `placeholder:"X" help:"What to divide it by then."`
	BGR     bool      `name:"bgr" help:"The model takes a picture's colours as B, G, R, as OpenCV gives them."`
	Output  string    `short:"o" required:"" placeholder:"DIR" help:"The folder for model.yaml and model.safetensors."`
}

func (c *importCommand) Run() error {
	if err := importer.CheckFolder(c.Output, c.Model, c.Classes); err != nil {
		return err
	}
	classes, err := importer.ReadClasses(c.Classes)
	if err != nil {
		return err
	}
	result, err := importer.File(c.Model, importer.Options{Shape: c.Shape, Classes: classes, Mean: c.Mean, Std: c.Std, BGR: c.BGR})
	if err != nil {
		return err
	}
	if err := result.Write(c.Output); err != nil {
		return err
	}
	network, parameters, layout := result.Network, 0, ""
	for _, l := range network.Layers {
		parameters += l.ParameterCount()
	}
	if network.Input().ChannelsLast {
		layout = " (channels last)"
	}
	fmt.Fprintf(os.Stderr, "%s: input %v%s, output %v, layers %d, parameters %d\nscaling: %s\nwrote %s and %s\n",
		c.Model, network.Input().Shape, layout, network.Output().Shape, len(network.Layers), parameters, result.Scaling,
		filepath.Join(c.Output, importer.SpecFile), filepath.Join(c.Output, importer.WeightsFile))
	return nil
}
