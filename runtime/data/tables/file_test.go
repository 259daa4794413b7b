package tables

import (
	"os"
	"reflect"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

// Describe, Open and scan take one look at a path, which is all that most tests need.
func Describe(path string, o data.Options) (*Survey, error) {
	f := &File{Path: path}
	defer f.Close()
	return f.Describe(o)
}

func Open(path string, e *data.Encoding, o data.Options) (*data.Set, error) {
	f := &File{Path: path}
	defer f.Close()
	return f.Open(e, o)
}

func scan(path string, want expectation, use func(*scanner) error) error {
	f := &File{Path: path}
	defer f.Close()
	return f.scan(want, use)
}

func TestAFileIsDecodedOnce(t *testing.T) {
	for _, name := range []string{"report.xlsx", "indexed.parquet"} {
		content, err := os.ReadFile(savedSheets + name)
		if err != nil {
			t.Fatal(err)
		}
		f := &File{Path: datatest.File(t, name, content)}
		first, err := f.Head(data.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if err := os.Truncate(f.Path, 100); err != nil {
			t.Fatal(err)
		}
		if again, err := f.Head(data.Options{Files: "a"}); err != nil || !reflect.DeepEqual(again, first) {
			t.Errorf("%s was decoded again, and gives %v, %v", name, again, err)
		}
		f.Close()
		if _, err := f.Head(data.Options{}); err == nil {
			t.Errorf("%s is still held", name)
		}
	}
}
