// Package target describes instruction sets and machines as data. Kernel generators
// read these facts and never ask which set they are writing for.
package target

import "slices"

// Set is one target of the kernel generators.
type Set struct {
	Name      string
	Arch      string // as GOARCH names it; empty for portable Go
	Lanes     int    // float32 values in a vector
	Registers int    // vector registers
	Assembly  bool   // false for portable Go
	EVEX      bool   // has mask registers and broadcasting memory operands
	VNNI      bool   // has dot products of unsigned bytes with signed ones
	SDOT      bool   // has dot products of signed bytes
	BF16      bool   // has dot products of bfloat16
	DropsNaN  bool   // Min and Max keep a NaN in their second operand only
	*Machine
}

// The instruction sets.
var (
	AVX512BF16 = Set{Name: "avx512bf16", Arch: "amd64", Machine: x86, Lanes: 16, Registers: 32, Assembly: true, DropsNaN: true, EVEX: true, VNNI: true, BF16: true}
	AVX512VNNI = Set{Name: "avx512vnni", Arch: "amd64", Machine: x86, Lanes: 16, Registers: 32, Assembly: true, DropsNaN: true, EVEX: true, VNNI: true}
	AVX512     = Set{Name: "avx512", Arch: "amd64", Machine: x86, Lanes: 16, Registers: 32, Assembly: true, DropsNaN: true, EVEX: true}
	AVXVNNI    = Set{Name: "avxvnni", Arch: "amd64", Machine: x86, Lanes: 8, Registers: 16, Assembly: true, DropsNaN: true, VNNI: true}
	AVX2       = Set{Name: "avx2", Arch: "amd64", Machine: x86, Lanes: 8, Registers: 16, Assembly: true, DropsNaN: true}
	NEONDot    = Set{Name: "neondot", Arch: "arm64", Machine: neoverse, Lanes: 4, Registers: 32, Assembly: true, SDOT: true}
	NEON       = Set{Name: "neon", Arch: "arm64", Machine: neoverse, Lanes: 4, Registers: 32, Assembly: true}
	Generic    = Set{Name: "generic", Machine: x86, Lanes: 1, Registers: 14}
)

// All lists the instruction sets, each architecture's fastest first.
var All = []Set{AVX512BF16, AVX512VNNI, AVX512, AVXVNNI, AVX2, NEONDot, NEON, Generic}

// HasFlags reports whether the set can turn a comparison into a bit for each lane, and run through those bits.
func (s Set) HasFlags() bool { return s.Arch == "amd64" }

// Vectors returns how many vectors hold n values.
func (s Set) Vectors(n int) int { return (n + s.Lanes - 1) / s.Lanes }

// Padded rounds n up to whole vectors.
func (s Set) Padded(n int) int { return s.Vectors(n) * s.Lanes }

// Named returns the instruction set of a name.
func Named(name string) (Set, bool) {
	i := slices.IndexFunc(All, func(s Set) bool { return s.Name == name })
	return All[max(i, 0)], i >= 0
}
