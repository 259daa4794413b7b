package describe

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"kiln/gen/check/oracle"
	"kiln/gen/check/randomspec"
	"kiln/gen/parameters"
	"kiln/runtime/model"
	"kiln/runtime/weights"
	"kiln/spec"
)

// detector marks pixels, and with its own weights finds none: its sigmoid is always 0.
const detector = `input: {shape: [3, 16, 16], mean: 120, std: 60}
layers:
  - conv: {filters: 8, kernel: 3, stride: 2, padding: 1, bias: false}
  - batchnorm: {name: stem, activation: hardswish}
  - conv: {name: spread, filters: 8, kernel: 3, groups: 8, padding: 1, activation: relu}
  - global_avgpool
  - dense: {units: 2, activation: relu}
  - dense: {name: gate, units: 8, activation: hardsigmoid}
  - mul: {from: [spread, gate]}
  - conv: {name: mixed, filters: 8, kernel: 1}
  - add: {from: [mixed, stem]}
  - prelu
  - scale: {activation: relu6}
  - conv: {name: last, filters: 4, kernel: 3, padding: 1}
  - depth_to_space: {block: 2}
  - linear: {scale: 50}
  - sigmoid`

func saturated(net *spec.Network) weights.Tensors {
	tensors := randomspec.Weights(net, 1)
	copy(tensors["last.bias"].Data, []float32{-90, -90, -90, -90})
	return tensors
}

// interpreter is an engine whose results a test can damage.
type interpreter struct {
	net     *spec.Network
	tensors weights.Tensors
	damage  func(l *spec.Layer, values []float64)
}

func (e interpreter) Forward(dst, src []float32) error {
	pass := oracle.Begin(e.net, oracle.Widen(e.tensors), oracle.Float64s(src))
	for _, l := range e.net.Layers {
		if pass.Run(l); e.damage != nil {
			e.damage(l, pass.Values[l])
		}
	}
	copy(dst, oracle.Float32s(pass.Output()))
	return nil
}

func (interpreter) ISA() string { return "interpreter" }

func (interpreter) Close() {}

func answersFor(t *testing.T, net *spec.Network, tensors weights.Tensors) model.Answers {
	t.Helper()
	answers, err := Answers(net, tensors, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, trial := range []model.Trial{answers.Own, answers.MadeUp} {
		if _, err := trial.Check(interpreter{net, trial.Tensors(tensors), nil}, 2); err != nil {
			t.Fatalf("the right network fails: %v", err)
		}
	}
	return answers
}

func TestAFaultInAnyLayerShowsBehindASaturatedSigmoid(t *testing.T) {
	net := parse(t, detector)
	own := saturated(net)
	trial := answersFor(t, net, own).MadeUp
	tensors := trial.Tensors(own)
	for _, broken := range net.Layers {
		for name, damage := range map[string]func(values []float64){
			"1% too large": func(values []float64) {
				for i := range values {
					values[i] *= 1.01
				}
			},
			"one wrong value": func(values []float64) { values[len(values)-1]++ },
		} {
			engine := interpreter{net, tensors, func(l *spec.Layer, values []float64) {
				if l == broken {
					damage(values)
				}
			}}
			if _, err := trial.Check(engine, 2); err == nil {
				t.Errorf("%s passes with %s", broken.Name, name)
			}
		}
	}
}

func TestATensorThatKernelsMisreadShows(t *testing.T) {
	for _, quantised := range []bool{false, true} {
		net := parse(t, detector)
		own := saturated(net)
		for _, l := range net.Layers {
			if quantised && l.Kind == spec.Conv && l.Quantisable() {
				parameters.Quantise(own, l, 0.05)
			}
		}
		parameters.Mark(net, own)
		trial := answersFor(t, net, own).MadeUp
		right := trial.Tensors(own)
		for name, tensor := range right {
			if len(tensor.Data) == 1 {
				continue
			}
			wrong := maps.Clone(right)
			wrong[name] = weights.Tensor{Shape: tensor.Shape, Data: slices.Concat(tensor.Data[1:], tensor.Data[:1])}
			if _, err := trial.Check(interpreter{net, wrong, nil}, 2); err == nil {
				t.Errorf("%s passes when it is read one place on (int8: %v)", name, quantised)
			}
		}
	}
}

func TestAnyOverwrittenWeightFailsTheSelfTest(t *testing.T) {
	net := parse(t, detector)
	file := &weights.File{Tensors: saturated(net)}
	network := Network(net, file.Tensors)
	answers := model.Answers{Hash: model.Hash(network, file)}
	for name, tensor := range file.Tensors {
		if _, err := model.SelfTest(network, file, answers); err == nil || !strings.Contains(err.Error(), "no kernels") {
			t.Fatalf("with the right weights, but nothing to run them: %v", err)
		}
		value := tensor.Data[0]
		tensor.Data[0] += 1e-3
		if _, err := model.SelfTest(network, file, answers); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("with %s changed: %v", name, err)
		}
		tensor.Data[0] = value
	}
}

func TestMadeUpWeightsKeepRootsAndLogarithmsDefined(t *testing.T) {
	net := parse(t, "input: {shape: [6]}\nlayers: [dense: {units: 8, activation: relu}, dense: {units: 5}, batchnorm, sqrt, dense: {units: 4}, log]")
	pass := makeUp(net, oracle.Tensors{}, oracle.Float64s(randomspec.Values(24, 1))).pass
	if output := (weights.Tensor{Data: oracle.Float32s(pass.Output())}); !output.Finite() {
		t.Errorf("got %v", output.Data)
	}
}
