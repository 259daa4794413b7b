package codegen

import (
	"crypto/sha256"
	"fmt"

	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/gen/compiler/plan"
)

// kernels collects a program's kernels. Operations with the same code share one.
type kernels struct {
	prefix  string
	names   namer
	known   map[[sha256.Size]byte]string
	backend Backend
	pkg     Package
}

func newKernels(set target.Set, prefix string, names namer, pkg Package) *kernels {
	return &kernels{prefix: prefix, names: names, known: map[[sha256.Size]byte]string{}, backend: NewBackend(set, prefix, pkg), pkg: pkg}
}

// name returns the function that holds a kernel: its family, then the shape of its result.
func (k *kernels) name(family, summary string, space plan.Size, code kernel.Kernel) string {
	key := code.Fingerprint()
	if k.known[key] == "" {
		name := k.names.unique(fmt.Sprintf("%s%s%dx%dx%d", k.prefix, family, space[1], space[2], space[3]))
		k.backend.Add(name, fmt.Sprintf("%s computes: %s.", name, summary), code.Program)
		k.known[key] = name
	}
	return k.known[key]
}

// files returns the kernels' sources, with names that start with base.
func (k *kernels) files(base string) (map[string][]byte, error) {
	sources, err := k.backend.Sources(k.pkg.Name)
	files := map[string][]byte{}
	for suffix, source := range sources {
		files[base+suffix] = source
	}
	return files, err
}

// Limits returns the sources of kernel.Peak and kernel.Sweep, as functions named peak, read and rewrite.
func Limits(set target.Set, pkg Package) (map[string][]byte, error) {
	k := newKernels(set, "limits", namer{}, pkg)
	add := func(name, purpose string, d kernel.Descriptor) {
		k.backend.Add(name, fmt.Sprintf("%s %s and does nothing else.", name, purpose), kernel.Generate(set, d, kernel.Schedule{}).Program)
	}
	add("peak", "multiplies and adds", kernel.Peak{})
	add("read", "reads memory", kernel.Sweep{})
	add("rewrite", "reads and writes memory", kernel.Sweep{Rewrites: true})
	return k.files("limits")
}
