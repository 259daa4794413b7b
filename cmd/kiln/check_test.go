package main

import (
	"encoding/json"
	"testing"
)

const layered = `input: {shape: [1, 6, 6]}
blocks:
  stage: {layers: [conv: {filters: 2 * $channels, kernel: 2}, batchnorm: {activation: relu}]}
layers: [stage: {repeat: 2}, maxpool: {kernel: 2}, dropout: {rate: 0.5}, flatten, dense: {units: 1000}]
`

func TestCheck(t *testing.T) {
	w := newWorkspace(t, map[string]string{"net.yaml": layered, "typo.yaml": "input: {shape: [1, 6]}\nlayers:\n  - conv: {filter: 2, kernel: 1}\n"})
	w.run("kiln check net.yaml", "[4, 4, 4]", "17,000")
	flat := w.run("kiln check net.yaml --expand", "- conv: {filters: 4, kernel: 2}")
	w.write("flat.yaml", flat)
	if again := w.run("kiln check flat.yaml --expand"); again != flat {
		t.Errorf("expanding again gives\n%s", again)
	}
	w.fail("kiln check typo.yaml", "typo.yaml:3:12: ", "did you mean filters?")
	w.fail("kiln check absent.yaml", "absent.yaml")
	if !json.Valid([]byte(w.run("kiln schema", `"global_avgpool"`))) {
		t.Error("the schema is not JSON")
	}
}
