package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteReplacesThroughALinkAndKeepsTheMode(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := os.WriteFile(target, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if err := Check(link); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(target); string(got) != "old" {
		t.Fatalf("Check left %q", got)
	}
	if err := Write(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	entries, _ := os.ReadDir(dir)
	if string(got) != "new" || info.Mode().Perm() != 0o600 || len(entries) != 2 {
		t.Errorf("content %q, mode %v, %d files", got, info.Mode(), len(entries))
	}
}

func TestErrorsNameTheDestination(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "missing", "file")} {
		for _, err := range []error{Check(path), Write(path, []byte("x"))} {
			if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestRemoveLeftovers(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"out", "out2"} {
		killed, err := NewDraft(filepath.Join(dir, name), strings.NewReader("half"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(killed.Discard)
	}
	RemoveLeftovers(filepath.Join(dir, "out"))
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || !strings.Contains(entries[0].Name(), "out2") {
		t.Errorf("left %v", entries)
	}
}
