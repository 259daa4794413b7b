// Package target describes instruction sets and machines as data. Kernel generators
// read these facts and never ask which set they are writing for.
package target

import "slices"

// Set is one target of the kernel generators.
type Set struct {
	Name      string
	Lanes     int  // float32 values in a vector
	Registers int  // vector registers
	Assembly  bool // false for portable Go
	EVEX      bool // has mask registers and broadcasting memory operands
	VNNI      bool // has dot products of bytes
	BF16      bool // has dot products of bfloat16
	*Machine
}

// The instruction sets.
var (
	AVX512BF16 = Set{Name: "avx512bf16", Machine: x86, Lanes: 16, Registers: 32, Assembly: true, EVEX: true, VNNI: true, BF16: true}
	AVX512VNNI = Set{Name: "avx512vnni", Machine: x86, Lanes: 16, Registers: 32, Assembly: true, EVEX: true, VNNI: true}
	AVX512     = Set{Name: "avx512", Machine: x86, Lanes: 16, Registers: 32, Assembly: true, EVEX: true}
	AVXVNNI    = Set{Name: "avxvnni", Machine: x86, Lanes: 8, Registers: 16, Assembly: true, VNNI: true}
	AVX2       = Set{Name: "avx2", Machine: x86, Lanes: 8, Registers: 16, Assembly: true}
	Generic    = Set{Name: "generic", Machine: x86, Lanes: 1, Registers: 14}
)

// All lists the instruction sets, fastest first.
var All = []Set{AVX512BF16, AVX512VNNI, AVX512, AVXVNNI, AVX2, Generic}

// Vectors returns how many vectors hold n values.
func (s Set) Vectors(n int) int { return (n + s.Lanes - 1) / s.Lanes }

// Padded rounds n up to whole vectors.
func (s Set) Padded(n int) int { return s.Vectors(n) * s.Lanes }

// Named returns the instruction set of a name.
func Named(name string) (Set, bool) {
	i := slices.IndexFunc(All, func(s Set) bool { return s.Name == name })
	return All[max(i, 0)], i >= 0
}
