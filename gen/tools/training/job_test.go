package training

import (
	"strings"
	"testing"

	"kiln/gen/parameters"
	"kiln/runtime/child/train"
	"kiln/spec"
)

func TestAMapOfProbabilitiesIsNotTakenForLogits(t *testing.T) {
	for ending, refused := range map[string]bool{
		"softmax, upsample: {scale: 2}": true,
		"upsample: {scale: 2}, softmax": false,
		"upsample: {scale: 2}":          false,
	} {
		net, err := spec.Parse("net.yaml", []byte("input: {shape: [2, 4, 4]}\nlayers: [conv: {filters: 3, kernel: 1}, "+ending+"]\nloss: cross_entropy"))
		if err != nil {
			t.Fatal(err)
		}
		err = (&Trainer{job: &train.Job{}}).startFrom(net, parameters.Fresh(net, 0))
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "map of probabilities") {
			t.Errorf("%s: %v", ending, err)
		}
	}
}
