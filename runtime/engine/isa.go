package engine

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
)

// Options says how to run a program. The zero value is the default.
type Options struct {
	Threads int    // default: GOMAXPROCS
	ISA     string // default: $KILN_ISA, or the best that the processor has
	Untuned bool   // take no tuning, even for weights that allow one
}

// Workers returns the number of threads to use.
func (o Options) Workers() int {
	if o.Threads > 0 {
		return o.Threads
	}
	return runtime.GOMAXPROCS(0)
}

// kernelSets lists the kernel sets, best first, and whether this processor runs each.
func kernelSets() (names []string, present map[string]bool) {
	x86 := &cpu.X86
	avx2 := x86.HasAVX2 && x86.HasFMA && x86.HasBMI1
	avx512 := x86.HasBMI1 && x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512BW && x86.HasAVX512VL
	neon := runtime.GOARCH == "arm64" // Go itself needs it there
	return []string{"avx512bf16", "avx512vnni", "avx512", "avxvnni", "avx2", "neondot", "neon", "generic"}, map[string]bool{
		"avx512bf16": avx512 && x86.HasAVX512VNNI && x86.HasAVX512BF16,
		"avx512vnni": avx512 && x86.HasAVX512VNNI,
		"avx512":     avx512,
		"avxvnni":    avx2 && hasAVXVNNI(),
		"avx2":       avx2,
		"neondot":    neon && cpu.ARM64.HasASIMDDP,
		"neon":       neon,
		"generic":    true,
	}
}

// hasAVXVNNI looks its field up by name, because a user's module may hold
// golang.org/x/sys at a version before v0.30, which lacks it.
func hasAVXVNNI() bool {
	field := reflect.ValueOf(&cpu.X86).Elem().FieldByName("HasAVXVNNI")
	return field.IsValid() && field.Bool()
}

// Fallback names the kernel set that another adds to, and that stands in for
// it where a network has no use for the additions. It is "" if there is none.
func Fallback(isa string) string {
	return map[string]string{"avx512bf16": "avx512vnni", "avx512vnni": "avx512", "avxvnni": "avx2", "neondot": "neon"}[isa]
}

// requested returns the kernel set that the caller or the environment names, or "".
func requested(isa string) (string, error) {
	names, present := kernelSets()
	isa = strings.ToLower(cmp.Or(isa, os.Getenv("KILN_ISA")))
	switch has, known := present[isa]; {
	case isa == "" || isa == "auto":
		return "", nil
	case !known:
		return "", fmt.Errorf("unknown instruction set %q: KILN_ISA takes auto, %s", isa, strings.Join(names, ", "))
	case !has:
		return "", fmt.Errorf("this processor cannot run the %s kernels", isa)
	}
	return isa, nil
}

// Choose resolves an instruction set's name, which may be empty or "auto".
func Choose(isa string) (string, error) {
	isa, err := requested(isa)
	if isa != "" || err != nil {
		return isa, err
	}
	names, present := kernelSets()
	return names[slices.IndexFunc(names, func(name string) bool { return present[name] })], nil
}

// Supported lists the programs' kernel sets that this processor runs, best first.
func Supported(programs []*Program) []string {
	names, present := kernelSets()
	return slices.DeleteFunc(names, func(name string) bool { return !present[name] || find(programs, name, "") == nil })
}

// find returns a kernel set's program with a tuning, or else its first.
func find(programs []*Program, isa, tuning string) (found *Program) {
	for _, p := range programs {
		if p.ISA == isa && (found == nil || p.Tuning == tuning) {
			found = p
		}
	}
	return found
}

// Program chooses among a network's programs.
func (o Options) Program(programs []*Program) (*Program, error) {
	isa, err := requested(o.ISA)
	if err != nil {
		return nil, err
	}
	tuning, err := Tuning()
	if err != nil {
		return nil, err
	}
	if supported := Supported(programs); isa == "" && len(supported) > 0 {
		isa = supported[0]
	}
	for name := isa; name != ""; name = Fallback(name) {
		if p := find(programs, name, tuning); p != nil {
			return p, nil
		}
	}
	return nil, fmt.Errorf("this build has no %s kernels", cmp.Or(isa, "usable"))
}
