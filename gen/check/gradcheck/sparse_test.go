package gradcheck

import (
	"runtime"
	"testing"

	"kiln/gen/check/randomspec"
	"kiln/runtime/engine"
)

func TestSparseWeightsAreCheckedOnTheKernelsThatTrainThem(t *testing.T) {
	if isa, _ := engine.Choose(""); runtime.GOARCH != "amd64" || isa == "generic" {
		t.Skip("only the x86 kernel sets have a tuning")
	}
	net := network(t, "[2, 10, 10]", "conv: {filters: 96, kernel: 1, activation: tanh}, conv: {filters: 128, kernel: 1}")
	tensors := randomspec.Weights(net, 0)
	// Other kernels round otherwise, which shows in the report's errors.
	takesTuning := func() bool {
		t.Setenv("KILN_TUNING", "zen")
		tuned := check(t, net, Options{Weights: tensors})
		t.Setenv("KILN_TUNING", "none")
		return tuned.String() != check(t, net, Options{Weights: tensors}).String()
	}
	if !takesTuning() {
		t.Fatal("dense weights do not take the tuning")
	}
	for i := range tensors["conv2.weight"].Data {
		if i%3 != 0 {
			tensors["conv2.weight"].Data[i] = 0
		}
	}
	if takesTuning() {
		t.Error("sparse weights take the tuning")
	}
	clear(tensors["conv1.weight"].Data) // so no gradient reaches the input
	if report := check(t, net, Options{Weights: tensors}); !report.row("input").RandomWeights || takesTuning() {
		t.Errorf("random weights should stand in, and take no tuning:\n%v", report)
	}
}
