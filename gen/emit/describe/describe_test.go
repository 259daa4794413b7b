package describe

import (
	"testing"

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

func TestTheDigestFollowsMeaningAndNotLayout(t *testing.T) {
	digest := func(layers string) string {
		return Network(parse(t, "input: {shape: [2]}\nlayers: "+layers), nil).Digest
	}
	plain := digest("[{dense: {units: 2}}]")
	if plain != digest("# the same\n  - dense: {bias: true, units: 2}") || plain == digest("[{dense: {units: 3}}]") {
		t.Error("the digest does not tell equal networks from unequal ones")
	}
}
