package main

import (
	"errors"
	"fmt"

	"kiln/gen/tools/report"
	"kiln/gen/tools/training"
	"kiln/runtime/child/train"
	"kiln/spec"
)

func (c *trainCommand) trainAndReport(net *spec.Network, options training.Options, handle func(train.Event)) error {
	run := &report.Run{Net: net, Data: c.Data, Test: c.Test, Weights: c.Output}
	options.Observe = true
	trainingErr := runTraining(net, options, func(event train.Event) {
		run.Record(event)
		handle(event)
	})
	if err := run.Write(c.Report); err != nil {
		return errors.Join(trainingErr, fmt.Errorf("%s: no report was written: %w", c.Report, err))
	}
	return trainingErr
}
