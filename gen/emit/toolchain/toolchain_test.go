package toolchain

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var greeter = Files{"main.go": []byte(`package main

import (
	"os"

	"kiln/runtime/weights"
)

func main() { os.Stdout.WriteString(weights.Tensors{os.Args[1]: {}}.Names()[0]) }
`)}

func TestPinsAreCurrent(t *testing.T) {
	for name, pinned := range Pins() {
		if current, err := os.ReadFile("../../../" + name); err != nil || !bytes.Equal(current, pinned) {
			t.Errorf("runtime/%s.txt is out of date: run go generate ./runtime", name)
		}
	}
}

func TestRuntimeHoldsOnlyWhatIsImported(t *testing.T) {
	files, err := Runtime(greeter)
	if err != nil || files["weights/decode.go"] == nil {
		t.Fatalf("%d files, %v", len(files), err)
	}
	for name := range files {
		if !strings.HasPrefix(name, "weights/") || strings.HasSuffix(name, "_test.go") {
			t.Errorf("%s is not needed", name)
		}
	}
}

func TestCommandIgnoresTheUsersSettingsAndKeepsThePrograms(t *testing.T) {
	cache := t.TempDir()
	for name, value := range map[string]string{
		"KILN_CACHE": cache, "GOPROXY": "off", "GOFLAGS": "-mod=vendor -race", "GO111MODULE": "off",
		"GOOS": "plan9", "GOARCH": "arm", "GOWORK": filepath.Join(cache, "missing.work"),
	} {
		t.Setenv(name, value)
	}
	var programs [2]os.FileInfo
	for i := range programs {
		command, err := Command(greeter, "hello")
		if err != nil {
			t.Fatal(err)
		}
		if output, err := command.Output(); err != nil || string(output) != "hello" {
			t.Fatalf("got %q, %v", output, err)
		}
		programs[i], _ = os.Stat(command.Path)
	}
	if entries, _ := os.ReadDir(cache); len(entries) != 1 || !os.SameFile(programs[0], programs[1]) {
		t.Errorf("the program was not reused, or scratch files are left: %v", entries)
	}
}

func TestMissingGo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Command(greeter)
	for _, err := range []error{err, Build(greeter, filepath.Join(t.TempDir(), "out"))} {
		if !errors.Is(err, errNoGo) {
			t.Errorf("got %v", err)
		}
	}
}

func TestPruneRemovesOnlyOldEntriesOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	files := Files{"someone else's": nil}
	for i := range cacheEntries + 5 {
		files[fmt.Sprint(entryPrefix, i)] = nil
	}
	if err := WriteFiles(dir, files); err != nil {
		t.Fatal(err)
	}
	for name := range files {
		if err := os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
	}
	cache(dir).prune()
	if entries, _ := os.ReadDir(dir); len(entries) != cacheEntries+1 || entries[cacheEntries].Name() != "someone else's" {
		t.Errorf("left %v", entries)
	}
}
