package arrays

import (
	"archive/zip"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"kiln/runtime/data/datatest"
)

func TestASetOutlivesChangesToItsFile(t *testing.T) {
	pixels, want := []uint8{255, 51}, []float32{1, 0.2}
	files := map[string][]byte{
		"d.npz": datatest.Npz(t, zip.Store, map[string][]byte{
			"x": datatest.Npy(t, "|u1", []int{1, 2}, pixels), "y": datatest.Npy(t, "|u1", []int{1}, []uint8{2}),
		}),
		"idx/train-images-idx3-ubyte": datatest.IDX([]int{1, 1, 2}, pixels),
		"idx/train-labels-idx1-ubyte": datatest.IDX([]int{1}, []byte{2}),
	}
	for _, name := range []string{"d.npz", "idx"} {
		folder := datatest.Folder(t, files)
		set, err := open(t, filepath.Join(folder, name), classifier)
		if err != nil {
			t.Fatal(err)
		}
		for _, size := range []int{4096, 0} { // overwritten with zeros, and then truncated
			for file := range files {
				if err := os.WriteFile(filepath.Join(folder, file), make([]byte, size), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got := datatest.Samples(set); !slices.Equal(got, want) {
				t.Fatalf("%s: got %v, want %v", name, got, want)
			}
		}
	}
}
