package model_test

import (
	"math"
	"slices"
	"testing"

	"kiln/runtime/model"
	"kiln/runtime/model/modeltest"
)

// spoiled is an Echo that changes one value of each call's last result.
type spoiled struct {
	modeltest.Echo
	at int
	by float32
}

func (s spoiled) Forward(dst, src []float32) error {
	err := s.Echo.Forward(dst, src)
	dst[len(dst)-s.Outputs+s.at] += s.by
	return err
}

func TestATrialSeesEveryValueOfEveryOutput(t *testing.T) {
	const large, small = 700, 3
	trial := model.Trial{
		Inputs:  []model.Draw{{Name: "a", Size: large, Levels: 100, Step: 1e-2}, {Name: "b", Size: small, Levels: 100, Step: 1e-8}},
		Outputs: []model.Expected{{Size: large, Tolerance: 1e-4}, {Size: small, Tolerance: 1e-10}},
	}
	for sample := range slices.Chunk(trial.Samples(2), large+small) {
		for i, values := range [][]float32{sample[:large], sample[large:]} {
			trial.Outputs[i].Sketches = append(trial.Outputs[i].Sketches, model.Sketch(values))
		}
	}
	echo := modeltest.Echo{Inputs: large + small, Outputs: large + small}
	if worst, err := trial.Check(echo, 5); worst != 0 || err != nil {
		t.Fatalf("right answers: %v, %v", worst, err)
	}
	for at := range large + small {
		slip := float32(1e-3)
		if at >= large {
			slip = 1e-9
		}
		for _, by := range []float32{slip, float32(math.NaN())} {
			if _, err := trial.Check(spoiled{echo, at, by}, 5); err == nil {
				t.Errorf("value %d passes when it is off by %g", at, by)
			}
		}
	}
}
