package main

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"kiln/gen/emit/dataset"
	"kiln/gen/hub"
	"kiln/gen/onnx/importer"
	"kiln/runtime/data"
)

type importCommand struct {
	Model     string    `arg:"" help:"An ONNX file, or a Hugging Face folder."`
	Shape     []string  `sep:"none" placeholder:"[NAME=]SIZES" help:"Sizes that the model leaves open: a sample's, as in 3,224,224, or all of an input's with ? for the batch, as in 'x=?,3,224,224', and ..N for any length up to N. Repeat it for more inputs, or more sizes of one."`
	Const     []string  `sep:"none" placeholder:"NAME=VALUE" help:"Fix an input, which is then no port."`
	Outputs   []string  `placeholder:"NAME" help:"The values of the graph to give, instead of its outputs."`
	Classes   string    `placeholder:"NAMES|FILE" help:"The name of each class: a list with commas, or a file with one on each line."`
	Mean      []float64 `placeholder:"X" help:"What to subtract from the input: a number, or one per channel."`
	Std       []float64 `placeholder:"X" help:"What to divide it by then."`
	BGR       bool      `name:"bgr" help:"The model takes a picture's colours as B, G, R, as OpenCV gives them."`
	Resize    string    `enum:",stretch,crop,pad" default:"" placeholder:"HOW" help:"How a picture of other proportions is made to fit: stretch, crop, or pad, which letterboxes."`
	MaxLength int       `placeholder:"N" help:"For a folder: the most tokens that a text may have, instead of what the folder says."`
	Output    string    `short:"o" required:"" placeholder:"DIR" help:"The folder for model.yaml and model.safetensors."`
}

func (c *importCommand) Run() error {
	if err := importer.CheckFolder(c.Output, c.Model, c.Classes, filepath.Join(c.Model, importer.WeightsFile)); err != nil {
		return err
	}
	classes, err := importer.ReadClasses(c.Classes)
	if err != nil {
		return err
	}
	collectSoonIfLarge(c.Model)
	result, err := c.read(classes)
	if err != nil {
		return err
	}
	if err := result.Write(c.Output); err != nil {
		return err
	}
	network, parameters := result.Network, 0
	for _, l := range network.Layers {
		parameters += l.ParameterCount()
	}
	fmt.Fprintf(os.Stderr, "%s: layers %d, parameters %d\n", c.Model, len(network.Layers), parameters)
	for _, size := range network.Sizes() {
		for _, in := range dataset.Inputs(size) {
			printPort("input", in)
		}
		for _, out := range size.Outputs {
			printPort("output", dataset.OutputPort(out))
		}
	}
	for _, text := range result.Notes {
		note(text)
	}
	if result.Scaling != "" {
		fmt.Fprintln(os.Stderr, "scaling:", result.Scaling)
	}
	fmt.Fprintf(os.Stderr, "wrote %s and %s\n", filepath.Join(c.Output, importer.SpecFile), filepath.Join(c.Output, importer.WeightsFile))
	return nil
}

func (c *importCommand) read(classes []string) (*importer.Result, error) {
	options := importer.Options{Shapes: c.Shape, Constants: c.Const, Outputs: c.Outputs, Mean: c.Mean, Std: c.Std, BGR: c.BGR, Resize: c.Resize}
	info, err := os.Stat(c.Model)
	switch isFolder := err == nil && info.IsDir(); {
	case isFolder && !reflect.ValueOf(options).IsZero():
		return nil, fmt.Errorf("%s: a folder takes only --classes and --max-length; the other flags are for an ONNX file", c.Model)
	case isFolder:
		return hub.Import(c.Model, hub.Options{MaxLength: c.MaxLength, Classes: classes})
	case c.MaxLength != 0:
		return nil, fmt.Errorf("%s: --max-length is for a folder; give an ONNX file's length with --shape", c.Model)
	}
	options.Classes = classes
	return importer.File(c.Model, options)
}

func printPort(role string, port data.Port) {
	fmt.Fprintf(os.Stderr, "%s %q: %s %s%s\n", role, port.Name, port.Type, port.ShapeText(), port.Bounds())
}
