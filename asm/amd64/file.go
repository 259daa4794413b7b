// Package amd64 lowers kernels to AVX2 and AVX-512 assembly, through avo.
package amd64

import (
	"cmp"
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"

	"kiln/asm/listing"
	"kiln/asm/vec"
)

// File collects kernels into one assembly file. The zero value is empty.
type File struct {
	listing   listing.Listing
	constants map[string]operand.Mem
	err       error
}

// Add lowers a kernel.
func (file *File) Add(name, doc string, p *vec.Program) {
	context := build.NewContext()
	context.Function(name)
	context.SignatureExpr("func(" + p.Parameters() + ")")
	f := function{Context: context, Allocation: allocateVectors(p), set: p.ISA, file: file}
	f.lower(name, p)
	code, err := context.Result()
	if err == nil {
		err = pass.Concat(pass.Verify, pass.FunctionPass(pass.RequiredISAExtensions)).Execute(code)
	}
	if err != nil {
		file.err = cmp.Or(file.err, err)
		return
	}
	lowered := code.Functions()[0]
	file.listing.Function(name, doc, p, lowered.ISA, lowered.FrameBytes())
	file.list(lowered)
}

// constant returns read-only memory that holds words.
func (file *File) constant(words []uint32) operand.Mem {
	key := fmt.Sprint(words)
	if memory, ok := file.constants[key]; ok {
		return memory
	}
	if file.constants == nil {
		file.constants = map[string]operand.Mem{}
	}
	symbol := operand.NewStaticSymbol(fmt.Sprint("c", len(file.constants)))
	file.listing.Data(symbol.String(), words)
	file.constants[key] = operand.NewDataAddr(symbol, 0)
	return file.constants[key]
}

// Sources returns the assembly and the Go that declares its functions, by file suffix.
func (file *File) Sources(pkg string) (map[string][]byte, error) {
	return file.listing.Sources("amd64", pkg, ""), file.err
}
