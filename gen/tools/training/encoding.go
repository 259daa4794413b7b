package training

import (
	"kiln/gen/parameters"
	"kiln/runtime/data"
	"kiln/spec"
)

// inherit gives the job what the first weights' training knew of its data. Fresh weights have no metadata.
func (t *Trainer) inherit(net *spec.Network, metadata map[string]string, newHead bool) error {
	e, err := data.Inherit(metadata, t.job.Options, newHead)
	if err != nil {
		return err
	}
	if err := parameters.CheckInputScaling(net, e.InputScaling); err != nil {
		return err
	}
	e.InputScaling, t.job.Encoding = parameters.InputScaling(net), e
	parameters.RecordLayers(net, t.job.Metadata)
	return nil
}
