// Package amd64 lowers kernels to AVX2 and AVX-512 assembly, through avo.
package amd64

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"

	"kiln/asm/vec"
)

// Constraint is the build constraint of assembly and of the Go that calls it.
const Constraint = "amd64 && !purego"

// File collects kernels into one assembly file.
type File struct {
	context   *build.Context
	prefix    string
	constants map[string]operand.Mem
}

// NewFile starts an assembly file, whose constants are named after prefix.
func NewFile(prefix string) *File {
	context := build.NewContext()
	context.ConstraintExpr("amd64,!purego")
	return &File{context: context, prefix: prefix, constants: map[string]operand.Mem{}}
}

// Add lowers a kernel.
func (file *File) Add(name, doc string, p *vec.Program) {
	file.context.Function(name)
	file.context.Doc(doc)
	file.context.Pragma("noescape")
	file.context.SignatureExpr("func(" + p.Parameters() + ")")
	f := function{Context: file.context, allocation: allocateVectors(p), file: file, program: p, stepping: p.Pointers()}
	f.lower()
}

// constant returns read-only memory that holds words.
func (file *File) constant(words []uint32) operand.Mem {
	key := fmt.Sprint(words)
	memory, ok := file.constants[key]
	if !ok {
		memory = file.context.StaticGlobal(fmt.Sprintf("%sConstant%d", file.prefix, len(file.constants)))
		file.context.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, word := range words {
			file.context.AppendDatum(operand.U32(word))
		}
		file.constants[key] = memory
	}
	return memory
}

// Sources returns the assembly and the Go that declares its functions, by file suffix.
func (file *File) Sources(pkg string) (map[string][]byte, error) {
	code, err := file.context.Result()
	if err != nil {
		return nil, err
	}
	checks := pass.Concat(pass.Verify, pass.FunctionPass(pass.RequiredISAExtensions), pass.Func(pass.IncludeTextFlagHeader))
	if err := checks.Execute(code); err != nil {
		return nil, err
	}
	config := printer.Config{Name: "kiln", Pkg: pkg}
	assembly, err := printer.NewGoAsm(config).Print(code)
	if err != nil {
		return nil, err
	}
	declarations, err := printer.NewStubs(config).Print(code)
	return map[string][]byte{"_amd64.s": assembly, "_amd64.go": declarations}, err
}
