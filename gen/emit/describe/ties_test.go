package describe

import (
	"math"
	"testing"

	"kiln/gen/check/randomspec"
	"kiln/runtime/model"
	"kiln/spec"
)

// rounding stands for float32's errors, which go either way.
func rounding(_ *spec.Layer, values []float64) {
	for i, x := range values {
		if x != math.Floor(x) {
			values[i] *= 1 + 3e-7*float64(i%3-1)
		}
	}
}

func TestRoundingRaisesNoAlarmInAnyGraph(t *testing.T) {
	for seed := range uint64(150) {
		net := randomspec.Graph(seed)
		own := randomspec.Weights(net, seed)
		answers := answersFor(t, net, own)
		for _, trial := range []model.Trial{answers.Own, answers.MadeUp} {
			if _, err := trial.Check(interpreter{net, trial.Tensors(own), rounding}, 2); err != nil {
				t.Errorf("seed %d: %v", seed, err)
			}
		}
	}
}

func TestOnlyWhatFollowsFromATieIsLeftOut(t *testing.T) {
	net := parse(t, `input: {shape: [1, 8]}
layers:
  - concat: {name: twice, from: [input, input]}
  - argmax: {name: tied}
  - linear: {name: after, scale: 3}
  - conv: {name: mixed, from: input, filters: 3, kernel: 1}
  - argmax: {name: clear}
outputs: [after, clear]`)
	own := randomspec.Weights(net, 1)
	trial := answersFor(t, net, own).Own
	if _, err := trial.Check(interpreter{net, own, rounding}, 2); err != nil {
		t.Errorf("a tie that goes the other way: %v", err)
	}
	wrong := func(l *spec.Layer, values []float64) {
		if l.Name == "clear" {
			values[3]++
		}
	}
	if _, err := trial.Check(interpreter{net, own, wrong}, 2); err == nil {
		t.Error("a wrong argmax passes")
	}
}

func TestMadeUpWeightsKeepIndicesValid(t *testing.T) {
	net := parse(t, `input: {shape: [4]}
layers:
  - dense: {name: values, units: 6}
  - tensor: {name: places, shape: [2]}
  - gather: {from: [values, places]}`)
	own := randomspec.Weights(net, 1)
	copy(own["places.weight"].Data, []float32{5, 1})
	trial := answersFor(t, net, own).MadeUp
	tensors := trial.Tensors(own)
	if tensors["places.weight"].Data[0] != 5 || tensors["values.weight"].Data[0] == own["values.weight"].Data[0] {
		t.Errorf("got %v", tensors)
	}
}
