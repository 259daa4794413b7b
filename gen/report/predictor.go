package report

import (
	"encoding/gob"
	"fmt"
	"io"
	"os/exec"

	"kiln/gen/compile"
	"kiln/gen/toolchain"
	"kiln/runtime/engine"
	"kiln/runtime/model"
	"kiln/runtime/weights"
	"kiln/spec"
)

// predictorSource takes tensors, then answers each batch of samples with its outputs.
const predictorSource = `package main

import (
	"encoding/gob"
	"os"

	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

func main() {
	in, out := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	var tensors weights.Tensors
	err := in.Decode(&tensors)
	var predictor *engine.Predictor
	if err == nil {
		predictor, err = engine.NewPredictor(PredictPrograms, tensors, engine.Options{})
	}
	for src := []float32(nil); in.Decode(&src) == nil; {
		dst := make([]float32, len(src)/PredictPrograms[0].InputSize*PredictPrograms[0].OutputSize)
		if err == nil {
			err = predictor.Forward(dst, src)
		}
		reply := struct{ Outputs []float32; Failure string }{Outputs: dst}
		if err != nil {
			reply.Failure = err.Error()
		}
		out.Encode(reply)
	}
}
`

// predictor runs generated kernels in a child process, since the oracle is too
// slow for a whole test set.
type predictor struct {
	isa      string
	command  *exec.Cmd
	stdin    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
}

func startPredictor(net *spec.Network, file *weights.File) (model.Engine, error) {
	isa, err := engine.Choose("")
	if err != nil {
		return nil, err
	}
	files, err := compile.Sources(net, compile.Options{Mode: compile.Predict, ISAs: []string{isa}, Package: "main", Engine: toolchain.Engine})
	if err != nil {
		return nil, err
	}
	files["main.go"] = []byte(predictorSource)
	command, err := toolchain.Command(files)
	if err != nil {
		return nil, err
	}
	stdin, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &predictor{isa, command, stdin, gob.NewEncoder(stdin), gob.NewDecoder(stdout)}
	_ = p.requests.Encode(file.Tensors) // if the child has gone, Forward says so
	return p, nil
}

func (p *predictor) Forward(dst, src []float32) error {
	var reply struct {
		Outputs []float32
		Failure string
	}
	err := p.requests.Encode(src)
	if err == nil {
		err = p.replies.Decode(&reply)
	}
	switch {
	case err != nil:
		return fmt.Errorf("the report's predictor ended unexpectedly: %w", err)
	case reply.Failure != "":
		return fmt.Errorf("the report's predictor failed: %s", reply.Failure)
	}
	copy(dst, reply.Outputs)
	return nil
}

func (p *predictor) ISA() string { return p.isa }

// Close ignores errors, because every answer has been checked.
func (p *predictor) Close() {
	_ = p.stdin.Close()
	_ = p.command.Wait()
}
