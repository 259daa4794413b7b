package training

import (
	"fmt"
	"slices"

	"kiln/runtime/data"
	"kiln/spec"
)

// inherit gives the job what the first weights' training knew of its data. Fresh weights have no metadata.
func (t *Trainer) inherit(net *spec.Network, metadata map[string]string, newHead bool) error {
	e, err := data.Inherit(metadata, t.job.Options, newHead)
	if err != nil {
		return err
	}
	now := &data.InputScaling{Mean: net.Input().Mean, Std: net.Input().Std}
	if then := e.InputScaling; then != nil && (!slices.Equal(then.Mean, now.Mean) || !slices.Equal(then.Std, now.Std)) {
		return fmt.Errorf("the weights were trained with %s under input, but the spec has %s", describeScaling(then), describeScaling(now))
	}
	e.InputScaling, t.job.Encoding = now, e
	return nil
}

func describeScaling(s *data.InputScaling) string {
	if s.Mean == nil && s.Std == nil {
		return "no mean and std"
	}
	return fmt.Sprintf("mean %v and std %v", s.Mean, s.Std)
}
