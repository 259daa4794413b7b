package emit

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kiln/gen/emit/toolchain"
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
	want := []string{".", WeightsFile, "internal", "internal/nested", "internal/nested/" + apiFile, "mine.go", apiFile, "nested", "nested/" + apiFile}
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
		if _, err := Compare(dir, toolchain.Files{name: generated("")}); err == nil || !strings.Contains(err.Error(), "did not write "+name) {
			t.Errorf("%s: %v", name, err)
		}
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
