package quantize

import (
	"errors"

	"kiln/gen/check/harness"
	"kiln/gen/compiler"
	"kiln/gen/emit/toolchain"
	"kiln/gen/parameters"
	"kiln/runtime/child/calibrate"
	"kiln/runtime/engine"
	"kiln/runtime/weights"
	"kiln/spec"
)

const mainSource = `package main

import (
	"log"
	"os"

	"kiln/runtime/child/calibrate"
)

func main() {
	if err := calibrate.Serve(PredictPrograms, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
`

// child is a network's kernels in a process of their own. It is a model.Engine.
type child struct {
	*harness.Child
	isa     string
	changed weights.Tensors // since the last request
}

func startChild(net *spec.Network, tensors weights.Tensors, imitate bool) (*child, error) {
	isa, err := engine.Choose("")
	if err != nil {
		return nil, err
	}
	files, err := compiler.Sources(net, compiler.Options{
		Mode: compiler.Predict, Calibrate: imitate, ISAs: []string{isa}, Here: engine.AllowsTuning(tensors), Package: "main", Engine: toolchain.Engine,
	})
	if err != nil {
		return nil, err
	}
	files["main.go"] = []byte(mainSource)
	process, err := harness.NewChild(files)
	return &child{process, isa, parameters.Only(net, tensors)}, err
}

func (c *child) run(request calibrate.Request) (response calibrate.Response, err error) {
	request.Changed, c.changed = c.changed, weights.Tensors{}
	if err = c.Call(request, &response); err == nil && response.Error != "" {
		err = errors.New(response.Error)
	}
	return response, err
}

func (c *child) Forward(dst, src []float32) error {
	response, err := c.run(calibrate.Request{Input: src})
	copy(dst, response.Output)
	return err
}

func (c *child) ISA() string { return c.isa }
