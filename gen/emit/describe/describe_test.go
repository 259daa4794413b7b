package describe

import (
	"testing"

	"kiln/gen/parameters"
	"kiln/runtime/model"
	"kiln/runtime/model/modeltest"
	"kiln/runtime/weights"
	"kiln/spec"
)

func parse(t *testing.T, text string) *spec.Network {
	t.Helper()
	net, err := spec.Parse("net.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func TestAnswersPassOnlyAnEngineThatComputesTheNetwork(t *testing.T) {
	// On inputs from 0 to 1, relu is what the echo engine does, and tanh is not.
	for activation, passes := range map[string]bool{"relu": true, "tanh": false} {
		net := parse(t, "input: {shape: [100]}\nlayers: ["+activation+"]")
		answers, err := Answers(net, parameters.Fresh(net, 0), false)
		if err != nil || len(answers) != mostAnswers {
			t.Fatal(answers, err)
		}
		m, err := model.Wrap(modeltest.Echo{Inputs: 100, Outputs: 100}, Network(net, nil), &weights.File{})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := m.Check(answers); (err == nil) != passes {
			t.Errorf("%s: %v", activation, err)
		}
	}
}

func TestTheDigestFollowsMeaningAndNotLayout(t *testing.T) {
	digest := func(layers string) string {
		return Network(parse(t, "input: {shape: [2]}\nlayers: "+layers), nil).Digest
	}
	plain := digest("[{dense: {units: 2}}]")
	if plain != digest("# the same\n  - dense: {bias: true, units: 2}") || plain == digest("[{dense: {units: 3}}]") {
		t.Error("the digest does not tell equal networks from unequal ones")
	}
}
