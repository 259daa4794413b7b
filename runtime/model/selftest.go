package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

// Answers is what the self-test holds a network to.
//
// Trained weights can hide a wrong layer behind a saturated sigmoid or a dead
// unit. So the weights are checked by their hash, and the kernels, which do not
// depend on them, also with made-up weights under which every layer counts.
type Answers struct {
	Hash        string
	Own, MadeUp Trial
	OtherSizes  []Answers // without a Hash
}

// Outcome is the result of the self-test on one set of kernels.
type Outcome struct {
	ISA   string
	Worst float64 // the largest error, as a share of what is allowed
	Err   error
}

// SelfTest checks known answers on every set of kernels that this processor
// runs. Its own error is for weights that are not the ones that they belong to, and for a processor that runs none.
func SelfTest(network Network, file *weights.File, answers Answers) ([]Outcome, error) {
	if Hash(network, file) != answers.Hash {
		return nil, errors.New("the weights are not those that the code was generated with: they are damaged, or were replaced")
	}
	tensors, err := network.tensorsBySize(file.Tensors)
	if err != nil {
		return nil, err
	}
	outcomes := trySize(network, tensors[0], answers)
	for i, size := range network.OtherSizes {
		for _, outcome := range trySize(size, tensors[i+1], answers.OtherSizes[i]) {
			if outcome.Err != nil {
				outcome.Err = fmt.Errorf("at size %d, %w", i+2, outcome.Err)
			}
			outcomes = merge(outcomes, outcome)
		}
	}
	return outcomes, nil
}

// merge keeps one outcome for each set of kernels.
func merge(outcomes []Outcome, next Outcome) []Outcome {
	i := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.ISA == next.ISA })
	if i < 0 {
		return append(outcomes, next)
	}
	outcomes[i] = Outcome{next.ISA, max(outcomes[i].Worst, next.Worst), cmp.Or(outcomes[i].Err, next.Err)}
	return outcomes
}

func trySize(network Network, own weights.Tensors, answers Answers) []Outcome {
	madeUp, supported := answers.MadeUp.Tensors(own), engine.Supported(network.Programs)
	var outcomes []Outcome
	for _, program := range network.Programs {
		if !slices.Contains(supported, program.ISA) {
			continue
		}
		worst, err := try(program, answers.Own, own, 0)
		if err == nil {
			var other float64
			// One thread takes whole runs of samples, which sharing would cut short.
			if other, err = try(program, answers.MadeUp, madeUp, 1); err != nil {
				err = fmt.Errorf("with made-up weights, %w", err)
			}
			worst = max(worst, other)
		}
		outcomes = merge(outcomes, Outcome{program.ISA, worst, err})
	}
	return outcomes
}

func try(program *engine.Program, trial Trial, tensors weights.Tensors, threads int) (worst float64, err error) {
	predictor, err := engine.NewPredictor([]*engine.Program{program}, tensors, engine.Options{ISA: program.ISA, Threads: threads})
	if err != nil {
		return 0, err
	}
	defer predictor.Close()
	// A full run, and then one with as many samples as can be left over.
	batch := max(2*program.Samples-1, 2)
	if program.MaxLength > 0 { // a run is full sooner
		shortest := int(trial.Inputs[len(trial.Inputs)-1].From)
		batch = min(batch, program.Positions/shortest+1)
	}
	return trial.Check(predictor, batch)
}
