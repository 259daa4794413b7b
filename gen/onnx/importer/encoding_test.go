package importer

import (
	"reflect"
	"testing"

	"kiln/gen/emit/dataset"
	"kiln/gen/parameters"
	"kiln/runtime/data"
	"kiln/runtime/weights"
	"kiln/spec"
)

func TestATablesColumnsAndScalingSurviveExportAndImport(t *testing.T) {
	network, err := spec.Parse("net.yaml", []byte("input: {shape: [1]}\nlayers:\n  - dense: {units: 1}\nloss: mse\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := data.NewEncoding(dataset.Options(network))
	want.Kind, want.Targets = data.Tables, []data.Target{{Name: "y", Offset: 5, Scale: 2}}
	want.Table = &data.Table{Columns: []data.Column{{Name: "x", Kind: data.Number, Offset: 10, Factor: 0.5}}, Targets: []string{"y"}}
	file := &weights.File{Tensors: parameters.Fresh(network, 1), Metadata: map[string]string{}}
	if err := want.Save(file.Metadata); err != nil {
		t.Fatal(err)
	}
	raw := exported(t, network, file)
	result, err := importBytes(raw, Options{})
	if err != nil {
		t.Fatal(err)
	}
	got, err := data.Load(result.Weights.Metadata, dataset.Options(result.Network))
	if err != nil || !reflect.DeepEqual(got.Table, want.Table) || !reflect.DeepEqual(got.Targets, want.Targets) {
		t.Errorf("got %+v, %v", got, err)
	}
	if result, err = importBytes(raw, Options{Mean: []float64{1}}); err != nil {
		t.Fatal(err)
	}
	if got, err = data.Recorded(result.Weights.Metadata); err != nil || got.Table != nil || !reflect.DeepEqual(got.Targets, want.Targets) {
		t.Errorf("with a mean of the user's: %+v, %v", got, err)
	}
}
