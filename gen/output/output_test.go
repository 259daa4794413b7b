package output

import (
	"errors"
	"os"
	"testing"

	"kiln/runtime/data/datatest"
	"kiln/runtime/weights"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestSpellingHidesNeitherAnInputNorAnotherOutput(t *testing.T) {
	dir := datatest.Folder(t, map[string][]byte{"w": (&weights.File{}).Encode(), "a/b/file": nil})
	t.Chdir(dir)
	must(t, os.Symlink("w", "soft"), os.Link("w", "hard"), os.Symlink(".", "here"), os.Symlink("a/b", "deep"))
	for _, folder := range []string{"", "./", dir + "/", "a/../", "here/", "deep/../../"} {
		for _, name := range []string{"w", "soft", "hard"} {
			datatest.Refused(t, Check([]string{"", "w"}, File{folder + name, Weights}), "would overwrite an input")
			datatest.Refused(t, Check(nil, File{"w", Weights}, File{folder + name, Page}), "a file each")
		}
		datatest.Refused(t, Check(nil, File{"new", Weights}, File{folder + "new", Page}), "a file each")
	}
	must(t, Check([]string{"", "missing"}, File{"w", Weights}, File{"new", Page}, File{"deep/../new", Page}))
}

func TestOnlyAFileOfTheSameKindIsReplaced(t *testing.T) {
	contents := map[Kind]string{
		Spec:       "# mine\ninput: {shape: [1]}\nlayers: [relu]\n",
		Weights:    string((&weights.File{}).Encode()),
		Checkpoint: string((&weights.File{Metadata: map[string]string{"kiln.checkpoint": "state"}}).Encode()),
		Model:      "\x08\x08\x12\x07pytorch",
		Program:    "\x7fELF\x02\x01\x01\x00\x00",
		Page:       "<!doctype html>\n<svg>",
		Drawing:    "<?xml version=\"1.0\"?>\n<svg>",
		otherYAML:  "services: {}\n",
	}
	for kind, extensions := range extensions {
		name := "file" + extensions[0]
		for found, content := range contents {
			err := Check(nil, File{datatest.File(t, name, content), kind})
			if found != kind {
				datatest.Refused(t, err, "it holds "+string(found))
				continue
			}
			must(t, err, Check(nil, File{datatest.File(t, "any name", content), kind}))
		}
		must(t, Check(nil, File{datatest.File(t, "empty", ""), kind}), Check(nil, File{datatest.File(t, name, "damaged"), kind}))
		datatest.Refused(t, Check(nil, File{datatest.File(t, "table.csv", "x,y\n1,2\n"), kind}), "table.csv: it holds something else")
	}
}
