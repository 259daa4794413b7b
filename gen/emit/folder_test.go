package emit

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kiln/gen/emit/toolchain"
	"kiln/gen/output"
)

func generated(text string) []byte { return []byte(marker + ". DO NOT EDIT.\n" + text) }

func folderWith(t *testing.T, files toolchain.Files) string {
	t.Helper()
	dir := t.TempDir()
	if err := toolchain.WriteFiles(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOnlyKilnsOwnStaleFilesAreRemoved(t *testing.T) {
	dir := folderWith(t, toolchain.Files{
		apiFile: generated("old"), WeightsFile: []byte("old"), "rows_gen.go": generated(""),
		kernelsDir + "/old.s": generated(""), runtimeDir + "/data/tables/old.go": generated(""),
		"mine.go": []byte("package mine"), "nested/" + apiFile: generated(""), "internal/nested/" + apiFile: generated(""),
	})
	files := toolchain.Files{apiFile: generated("new"), WeightsFile: []byte("new")}
	changes, err := Compare(dir, files)
	if err != nil {
		t.Fatal(err)
	}
	if err := changes.Check(); err == nil || !strings.Contains(err.Error(), "rows_gen.go") {
		t.Errorf("before: %v", err)
	}
	if err := changes.Apply(); err != nil {
		t.Fatal(err)
	}
	var left []string
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		left = append(left, name)
		return err
	})
	want := []string{".", WeightsFile, "internal", "internal/nested", "internal/nested/" + apiFile, output.LedgerFile, "mine.go", apiFile, "nested", "nested/" + apiFile}
	if err != nil || !slices.Equal(left, want) {
		t.Errorf("left %v, %v", left, err)
	}
	if changes, err = Compare(dir, files); err != nil || changes.Check() != nil {
		t.Errorf("after: %+v, %v", changes, err)
	}
}

func TestOtherFilesAreNeverOverwritten(t *testing.T) {
	for _, name := range []string{apiFile, WeightsFile} {
		dir := folderWith(t, toolchain.Files{name: []byte("mine")})
		if err := apply(dir, toolchain.Files{name: generated("")}); err == nil || !strings.Contains(err.Error(), `no record of writing "`+name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func apply(dir string, files toolchain.Files) error {
	changes, err := Compare(dir, files)
	if err != nil {
		return err
	}
	return changes.Apply()
}

func TestHalfAPackageIsCompleted(t *testing.T) {
	const draft = kernelsDir + "/.tmp-b.s123"
	dir := folderWith(t, toolchain.Files{WeightsFile: []byte("old"), kernelsDir + "/a.s": generated(""), draft: nil})
	files := toolchain.Files{apiFile: generated(""), WeightsFile: []byte("new"), kernelsDir + "/a.s": generated(""), kernelsDir + "/b.s": generated("")}
	if err := apply(dir, files); err != nil {
		t.Fatal(err)
	}
	weights, _ := os.ReadFile(filepath.Join(dir, WeightsFile))
	if _, err := os.Stat(filepath.Join(dir, draft)); err == nil || string(weights) != "new" {
		t.Errorf("the weights are %q, or the draft is left", weights)
	}
}

func TestLocate(t *testing.T) {
	root := folderWith(t, toolchain.Files{
		"new/go.mod": []byte("module example.com/new // a comment\ngo 1.26.0\n"),
		"old/go.mod": []byte("module old\ngo 1.21\n"),
	})
	for dir, want := range map[string]struct{ path, note string }{
		"new":        {"example.com/new", ""},
		"new/a/b":    {"example.com/new/a/b", ""},
		"old/model":  {"old/model", "needs Go 1.26"},
		"none/model": {"local.invalid/digits", "no Go module"},
	} {
		got, err := Locate(filepath.Join(root, dir), "digits")
		if err != nil || got.ImportPath != want.path || !strings.Contains(got.Note, want.note) || (got.Note == "") != (want.note == "") {
			t.Errorf("%s: got %+v, %v", dir, got, err)
		}
	}
	if _, err := Locate(filepath.Join(root, "new", "my model"), "digits"); err == nil {
		t.Error("a folder that Go cannot import is accepted")
	}
}
