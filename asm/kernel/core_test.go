package kernel_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"kiln/asm/kernel"
)

// A core that embeds another would otherwise take that one's cost, and compile.
func TestEachCoreDeclaresAllItsMethods(t *testing.T) {
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	declared := map[string][]string{}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv != nil {
				if receiver, ok := f.Recv.List[0].Type.(*ast.Ident); ok {
					declared[receiver.Name] = append(declared[receiver.Name], f.Name.Name)
				}
			}
		}
	}
	for _, unplanned := range []string{"Peak", "Sweep", "Attention", "AttentionGradient", "StepProduct", "StepFormulas"} { // Go calls these itself
		delete(declared, unplanned)
	}
	cores := 0
	for core, methods := range declared {
		if !slices.Contains(methods, "generate") {
			continue
		}
		cores++
		for method := range reflect.TypeFor[kernel.Core]().Methods() {
			if !slices.Contains(methods, method.Name) {
				t.Errorf("%s has no %s of its own", core, method.Name)
			}
		}
	}
	if cores == 0 {
		t.Error("found no cores")
	}
}
