package training

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"sync"

	"kiln/gen/compiler"
	"kiln/gen/emit/dataset"
	"kiln/gen/emit/toolchain"
	"kiln/runtime/child/train"
	"kiln/runtime/engine"
	"kiln/spec"
)

const mainSource = `package main

import "kiln/runtime/child/train"

func main() { train.Main(TrainPrograms, %s) }
`

// command compiles no more than the job needs: one kernel set, and prediction only if something is evaluated.
func command(net *spec.Network, job *train.Job, options compiler.Options) (*exec.Cmd, error) {
	isa, err := engine.Choose("")
	if err != nil {
		return nil, err
	}
	options.ISAs, options.Package, options.Engine = []string{isa}, "main", toolchain.Engine
	forTraining, forEvaluation := options, options
	forTraining.Mode, forTraining.KeepGradients = compiler.Train, job.Observe
	forEvaluation.Mode, forEvaluation.Logits = compiler.Predict, true
	forEvaluation.BF16 = false // the weights are float32, and their figures are those of kiln eval

	var (
		group         sync.WaitGroup
		evaluation    toolchain.Files
		evaluationErr error
	)
	predictPrograms := "nil"
	if job.Validates() || job.Test != "" {
		predictPrograms = "PredictPrograms"
		group.Go(func() { evaluation, evaluationErr = compiler.Sources(net, forEvaluation) })
	}
	files, err := compiler.Sources(net, forTraining)
	group.Wait()
	if err := cmp.Or(err, evaluationErr); err != nil {
		return nil, err
	}
	maps.Copy(files, evaluation)
	files["main.go"] = fmt.Appendf(nil, mainSource, predictPrograms)
	dataset.FormatsOf(job.Data, job.Test).Link(files, "main")
	return toolchain.Command(files)
}
