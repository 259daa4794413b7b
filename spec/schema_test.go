package spec

import (
	"bytes"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
)

func TestSchemaAgreesWithTheParser(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("kiln.json", document); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("kiln.json")
	if err != nil {
		t.Fatal(err)
	}
	validate := func(src []byte) error {
		var tree any
		if err := yaml.Unmarshal(src, &tree); err != nil {
			t.Fatal(err)
		}
		return compiled.Validate(tree)
	}
	for _, src := range examples(t) {
		if err := validate(src); err != nil {
			t.Errorf("%v\n%s", err, src)
		}
	}
	for _, layer := range []string{
		"dense", "dens: {units: 1}", "dense: {units: 0}", "dense: {units: 1, unit: 1}", "dense: {units: $n}", "relu: {activation: rlu}",
		"dropout: {rate: 1}", "relu\ntrain: {optimizer: lion}", "b\nblocks: {b: {layers: [dense: {units: many}]}}",
		"reduce: {by: sum}", "softmax: {axis: 6}", "relu\ninputs: {a: {shape: [2]}}", "relu\noutputs: {y: {type: text}}", "relu\noutputs: relu1",
	} {
		if src := chain("[2]", layer); validate([]byte(src)) == nil || len(faults(t, src)) == 0 {
			t.Errorf("the schema accepts %q", layer)
		}
	}
}
