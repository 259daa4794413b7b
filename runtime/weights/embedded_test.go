//go:build linux

package weights

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func TestReleasedValuesStayAsTheyWere(t *testing.T) {
	values := slices.Repeat([]float32{1, 2, 3}, worthReleasing/4)
	onHeap := (&File{Tensors: Tensors{"w": {Shape: []int{len(values)}, Data: values}}}).Encode()
	path := filepath.Join(t.TempDir(), "w")
	if err := os.WriteFile(path, onHeap, 0o600); err != nil {
		t.Fatal(err)
	}
	stored, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = stored.Close() }()
	mapped, err := syscall.Mmap(int(stored.Fd()), 0, len(onHeap), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Munmap(mapped) }()
	for name, raw := range map[string][]byte{"mapped": mapped, "on the heap": onHeap, "unaligned": append([]byte{0}, onHeap...)[1:]} {
		file, err := Embedded(raw)
		if err != nil {
			t.Fatal(err)
		}
		tensor := file.Tensors["w"]
		joined(tensor) // which releases it
		if !slices.Equal(joined(tensor), values) || (tensor.mapped != nil) != (name == "mapped") {
			t.Errorf("%s: the values changed, or it was taken for another kind of memory", name)
		}
	}
}

func joined(t Tensor) []float32 {
	values := make([]float32, t.Len())
	for first, piece := range t.Pieces(100_001) {
		copy(values[first:], piece)
	}
	return values
}

func TestAMappedFileGivesItsBytesWithoutACopy(t *testing.T) {
	values := slices.Repeat([]float32{-127, 0, 5}, worthReleasing/3)
	raw := (&File{Tensors: Tensors{"steps": {Shape: []int{len(values)}, Data: values, Int8: true}, "scale": {Shape: []int{1}, Data: []float32{0.5}}}}).Encode()
	path := filepath.Join(t.TempDir(), "w")
	if err := os.WriteFile(path, raw, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := Map(path)
	if err != nil {
		t.Fatal(err)
	}
	if steps := file.Tensors["steps"]; steps.Data != nil || steps.mapped == nil || !slices.Equal(joined(steps), values) || !slices.Equal(file.Encode(), raw) {
		t.Error("the bytes were copied, or changed")
	}
	if file.Tensors.Expand(); !slices.Equal(file.Tensors["steps"].Data, values) || !slices.Equal(file.Encode(), raw) {
		t.Error("expanding changed the values")
	}
}
