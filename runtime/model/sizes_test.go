package model_test

import (
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/engine"
	"kiln/runtime/model"
	"kiln/runtime/model/modeltest"
)

func TestASizeIsLoadedWhenItIsFirstUsed(t *testing.T) {
	var loads [3]int // by the size of the input
	atSize := func(size int) model.Network {
		network := modeltest.Network(data.Options{Shape: []int{size}, Outputs: 1})
		network.Programs = []*engine.Program{{
			ISA: "generic", InputSize: size, OutputSize: 1, Samples: 1, Phases: []engine.Phase{{}},
			Setup: []engine.Step{{Parts: 1, Run: func(*engine.Frame, int) { loads[size]++ }}},
		}}
		return network
	}
	network := atSize(1)
	network.OtherSizes = []model.Network{atSize(2)}
	m, err := model.New(network, modeltest.Weights(t, nil), engine.Options{ISA: "generic"})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	for _, c := range []struct{ size, loadsOfSecond int }{{1, 0}, {2, 1}, {2, 1}} {
		if _, err := run[float32](m, nil, make([]float32, c.size), 1, c.size); err != nil || loads[2] != c.loadsOfSecond {
			t.Errorf("after a call at size %d, the loads are %v (%v)", c.size, loads, err)
		}
	}
}
