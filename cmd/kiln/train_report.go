package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"kiln/gen/tools/report"
	"kiln/gen/tools/training"
	"kiln/runtime/child/train"
	"kiln/runtime/system/atomicfile"
	"kiln/spec"
)

func (c *trainCommand) trainAndReport(net *spec.Network, options training.Options, handle func(train.Event)) error {
	if filepath.Clean(c.Report) == filepath.Clean(c.Output) {
		return fmt.Errorf("%s: the report and the weights need a file each", c.Report)
	}
	if err := cmp.Or(checkDistinct(c.Report, c.Spec, c.Data, c.Test, c.Init, c.Output), atomicfile.Check(c.Report)); err != nil {
		return err
	}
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
