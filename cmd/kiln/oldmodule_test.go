package main

import "testing"

// oldCPU has the fields that golang.org/x/sys/cpu had long before AVX-VNNI, and finds no features.
const oldCPU = `package cpu

var X86 struct {
	HasAVX2, HasFMA, HasBMI1, HasAVX512F, HasAVX512DQ, HasAVX512BW, HasAVX512VL, HasAVX512VNNI, HasAVX512BF16 bool
}

var ARM64 struct{ HasASIMDDP bool }
`

func TestAPackageBuildsInAnOldModule(t *testing.T) {
	w := newWorkspace(t, map[string]string{
		"go.mod":   "module app\n\ngo 1.20\n\nrequire golang.org/x/sys v0.1.0\n\nreplace golang.org/x/sys => ./sys\n",
		"net.yaml": "input: {shape: [2]}\nlayers: [dense: {units: 2}]\n",
	})
	w.write("sys/go.mod", "module golang.org/x/sys\n\ngo 1.17\n")
	w.write("sys/cpu/cpu.go", oldCPU)
	w.writeFresh("net.yaml", "w")
	w.run("kiln gen net.yaml --weights w --no-decoders -o net")
	w.run("go mod tidy")
	w.run("go test -vet=off ./net")
}
