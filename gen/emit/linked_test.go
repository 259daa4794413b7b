package emit

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"testing"

	"kiln/gen/compiler"
	"kiln/gen/emit/toolchain"
	"kiln/gen/parameters"
	"kiln/runtime/data"
	"kiln/runtime/data/sheets"
	"kiln/runtime/weights"
	"kiln/spec"
)

func TestWhatPredictsCarriesNoTrainingCode(t *testing.T) {
	net, err := spec.Parse("net.yaml", []byte(`input: {shape: [1, 4, 4]}
layers: [conv: {filters: 2, kernel: 3}, batchnorm, dropout: {rate: 0.5}, flatten, dense: {units: 2}]
loss: cross_entropy
train: {optimizer: sgd, lr: 0.1, batch: 2, epochs: 1}`))
	if err != nil {
		t.Fatal(err)
	}
	m := Model{net, &weights.File{Tensors: parameters.Fresh(net, 1)}, compiler.Options{ISAs: []string{"generic"}}}
	files, err := m.Package(PackageOptions{Name: "net", ImportPath: "app/net"})
	if err != nil {
		t.Fatal(err)
	}
	program, err := m.program(m.fullView, m.UsualFormats())
	if err != nil {
		t.Fatal(err)
	}
	linked, err := toolchain.Runtime(program)
	if err != nil || linked["engine/predictor.go"] == nil || files[runtimeDir+"/engine/predictor.go"] == nil {
		t.Fatalf("the engine is missing: %v", err)
	}
	maps.Copy(files, linked)
	training := regexp.MustCompile(`engine/learn|runtime/child|\bTrainer\b|\b(Dropout|Loss|Scatter)\(`)
	for name, source := range files {
		if found := training.Find(source); found != nil && isSource(name) {
			t.Errorf("%s has %s", name, found)
		}
	}
}

func TestTheReadersOfTablesAreLinkedOnlyWhereTheyAreUsed(t *testing.T) {
	net, err := spec.Parse("net.yaml", []byte("input: {shape: [1]}\nlayers: [dense: {units: 1}]"))
	if err != nil {
		t.Fatal(err)
	}
	plain := Model{net, &weights.File{Tensors: parameters.Fresh(net, 1)}, compiler.Options{ISAs: []string{"generic"}}}
	table := plain
	table.Weights = &weights.File{Tensors: plain.Weights.Tensors, Metadata: map[string]string{
		data.MetadataKey: `{"version":2,"kind":"tables","table":{"columns":[{"name":"x","kind":"number","factor":1}]}}`,
	}}
	libraries := func(files toolchain.Files, err error) (found []string) {
		linked, linkErr := toolchain.Runtime(files)
		if err != nil || linkErr != nil {
			t.Fatal(err, linkErr)
		}
		if source := files["formats_gen.go"]; files[apiFile] != nil && bytes.Contains(source, []byte(`"kiln/`)) {
			t.Errorf("a package imports kiln itself:\n%s", source)
		}
		all := bytes.Join(slices.AppendSeq(slices.Collect(maps.Values(files)), maps.Values(linked)), nil)
		for _, library := range []string{"tidwall/gjson", "parquet-go/parquet-go", "xuri/excelize", "apache/beam"} {
			if bytes.Contains(all, []byte(`"github.com/`+library)) {
				found = append(found, path.Base(library))
			}
		}
		return found
	}
	for name, c := range map[string]struct{ got, want []string }{
		"a program":                 {libraries(plain.program(plain.fullView, plain.UsualFormats())), nil},
		"a table's program":         {libraries(table.program(table.fullView, table.UsualFormats())), []string{"gjson", "parquet-go", "excelize"}},
		"a table's package":         {libraries(table.Package(PackageOptions{Name: "net", ImportPath: "app/net"})), nil},
		"one that asks for Parquet": {libraries(table.Package(PackageOptions{Name: "net", ImportPath: "app/net", Formats: []sheets.Format{"parquet"}})), []string{"parquet-go"}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s links %v, and not %v", name, c.got, c.want)
		}
	}
}
