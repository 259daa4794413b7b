package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// mayImport holds the direction in which data moves through the compiler.
var mayImport = map[string][]string{
	"spec":    {"spec"},
	"asm":     {"asm"},
	"runtime": {"runtime"},
	"gen":     {"gen", "spec", "asm", "runtime"},
	"cmd":     {"gen", "spec", "runtime"},
}

func TestImportsGoOneWay(t *testing.T) {
	root := os.DirFS("../..")
	for folder, allowed := range mayImport {
		err := fs.WalkDir(root, folder, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, imported := range file.Imports {
				parts := strings.Split(strings.Trim(imported.Path.Value, `"`), "/")
				if parts[0] == "C" || parts[0] == "kiln" && !slices.Contains(allowed, parts[1]) {
					t.Errorf("%s imports %s", name, imported.Path.Value)
				}
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}
