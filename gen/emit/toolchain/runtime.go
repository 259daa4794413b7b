// Package toolchain builds generated code with the user's Go toolchain, in a
// module made from the runtime source that kiln carries.
package toolchain

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"kiln/runtime"
)

// The import paths by which generated code reaches its own folders and the runtime.
const (
	Module        = "kiln"
	RuntimePrefix = Module + "/runtime/"
	Engine        = RuntimePrefix + "engine"
)

// Files holds source files by their slash-separated paths.
type Files = map[string][]byte

// Runtime returns the runtime packages that files import, directly or not,
// without their tests. Paths are relative to the runtime's folder.
func Runtime(files Files) (Files, error) {
	found, seen := Files{}, map[string]bool{}
	for next := files; len(next) > 0; {
		packages, err := runtimeImports(next)
		if err != nil {
			return nil, err
		}
		next = Files{}
		for _, dir := range packages {
			if seen[dir] {
				continue
			}
			seen[dir] = true
			if err := readPackage(next, dir); err != nil {
				return nil, err
			}
		}
		maps.Copy(found, next)
	}
	return found, nil
}

func runtimeImports(files Files) ([]string, error) {
	var packages []string
	for name, source := range files {
		if path.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return nil, err
		}
		for _, imported := range file.Imports {
			target, _ := strconv.Unquote(imported.Path.Value) // the parser has checked it
			if dir, ok := strings.CutPrefix(target, RuntimePrefix); ok {
				packages = append(packages, dir)
			}
		}
	}
	slices.Sort(packages)
	return packages, nil
}

func readPackage(into Files, dir string) error {
	entries, err := fs.ReadDir(runtime.Source, dir)
	if err != nil {
		return fmt.Errorf("the runtime has no package %s", dir)
	}
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			if into[name], err = runtime.Source.ReadFile(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// Pins returns go.mod and go.sum for a module named kiln. They are kiln's own,
// so a build needs no module that installing kiln did not fetch.
func Pins() Files {
	mod, _ := runtime.Source.ReadFile("go.mod.txt") // a test holds that both are there
	sum, _ := runtime.Source.ReadFile("go.sum.txt")
	return Files{"go.mod": mod, "go.sum": sum}
}

// module returns a whole module with files at its root.
func module(files Files) (Files, error) {
	packages, err := Runtime(files)
	if err != nil {
		return nil, err
	}
	all := Pins()
	maps.Copy(all, files)
	for name, source := range packages {
		all["runtime/"+name] = source
	}
	return all, nil
}
