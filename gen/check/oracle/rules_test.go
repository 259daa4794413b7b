package oracle

import (
	"testing"

	"kiln/spec"
)

func TestEveryKindAndActivationHasARule(t *testing.T) {
	for _, kind := range spec.Kinds() {
		if rules[kind].forward == nil {
			t.Errorf("rules lacks %s", kind)
		}
	}
	for _, a := range spec.Activations() {
		if curves[a.Name] == nil && a.Name != spec.Softmax && a.Name != spec.LogSoftmax {
			t.Errorf("curves lacks %s", a.Name)
		}
	}
}
