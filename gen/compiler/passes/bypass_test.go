package passes_test

import (
	"slices"
	"testing"

	"kiln/asm/target"
	"kiln/gen/compiler/plan"
	"kiln/spec"
)

func TestOnlyImagesThatLeaveTheCacheBypassIt(t *testing.T) {
	net, err := spec.Parse("stem.yaml", []byte(`
input: {shape: [3, 128, 128]}
layers: [conv: {filters: 64, kernel: 1, bias: false}, batchnorm, maxpool: {kernel: 3, stride: 2}, batchnorm, global_avgpool]
loss: mse
train: {optimizer: sgd, lr: 0.1, batch: 8}`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, op := range planned(t, net, target.AVX512, plan.Train).Ops {
		if slices.ContainsFunc(op.Writes(), func(t *plan.Tensor) bool { return t.Bypass }) {
			got = append(got, op.What[0])
		}
	}
	if want := []string{"conv", "maxpool gradient"}; !slices.Equal(got, want) {
		t.Errorf("%q bypass the cache, want %q", got, want)
	}
}
