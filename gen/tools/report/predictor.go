package report

import (
	"kiln/gen/check/harness"
	"kiln/gen/compiler"
	"kiln/gen/parameters"
	"kiln/runtime/child/trial"
	"kiln/runtime/engine"
	"kiln/runtime/model"
	"kiln/runtime/weights"
	"kiln/spec"
)

// predictor runs generated kernels in a child process, since the oracle is too
// slow for a whole test set.
type predictor struct {
	*harness.Child
	network int
	isa     string
	tensors weights.Tensors
}

func startPredictor(net *spec.Network, file *weights.File) (model.Engine, error) {
	isa, err := engine.Choose("")
	if err != nil {
		return nil, err
	}
	var builder harness.Builder
	network, err := builder.Add(net, compiler.Options{Mode: compiler.Predict, ISAs: []string{isa}, Here: engine.AllowsTuning(file.Tensors)})
	if err != nil {
		return nil, err
	}
	child, err := builder.Build()
	return predictor{child, network, isa, parameters.Only(net, file.Tensors)}, err
}

func (p predictor) Forward(dst, src []float32) error {
	result, err := p.Run(p.network, trial.Job{Mode: trial.Predict, Weights: p.tensors, Batches: []trial.Batch{{Input: src}}})
	if err == nil {
		copy(dst, result.Batches[0].Output)
	}
	return err
}

func (p predictor) ISA() string { return p.isa }
