package importer

import (
	"kiln/gen/emit/dataset"
	"kiln/gen/onnx/tensor"
	"kiln/runtime/data"
	"kiln/spec"
)

// trainingRecord returns, as the weights' metadata, what kiln's training knew of an exported
// model's data. Without a table's columns and scaling, its answers would be wrong.
func (m *model) trainingRecord(network *spec.Network, options Options) map[string]string {
	text := m.property(data.MetadataKey)
	if text == "" {
		return nil
	}
	metadata := map[string]string{data.MetadataKey: text}
	e, err := data.Recorded(metadata)
	switch {
	case err != nil:
		tensor.Fail("%v", err)
	case !e.Trained():
		return nil
	case options.Mean != nil || options.Std != nil: // these replace what training did to its inputs
		e.Kind, e.Table, e.Seen, e.To255 = data.Arrays, nil, nil, false
	}
	e.InputScaling, e.BGR = nil, network.Data.BGR // the mean and std are now part of the graph
	if names := m.outputNames(); options.Outputs != nil && (names == nil || options.Outputs[0] != names[0]) {
		e.NewHead, e.Classes, e.Targets, e.Majority = true, nil, nil, 0
	}
	if err = e.Save(metadata); err == nil {
		_, err = data.Load(metadata, dataset.Options(network))
	}
	if err != nil {
		tensor.Fail("%v", err)
	}
	return metadata
}
