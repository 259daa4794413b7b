package passes_test

import (
	"testing"

	"kiln/asm/target"
	"kiln/gen/compiler"
	"kiln/spec"
)

func TestLargeImagesGoThroughAStageAlone(t *testing.T) {
	const network = `
name: stages
input: {shape: [16, 160, 160]}
layers:
  - conv: {filters: 16, kernel: 1, activation: relu}
  - global_avgpool
  - dense: {units: 1000}
`
	// At this size a shard holds two samples, so the dense layer wants only twice as many as the convolution.
	net, err := spec.Parse("stages.yaml", []byte(network))
	if err != nil {
		t.Fatal(err)
	}
	p, err := compiler.Plan(net, target.AVX512VNNI, compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	stages := p.Phases[len(p.Phases)-1].Stages
	if first, last := stages[0].Chunk, stages[len(stages)-1].Chunk; first != 1 || last != 2 {
		t.Errorf("the images go %d at a time and the dense layer takes %d, want 1 and 2", first, last)
	}
}
