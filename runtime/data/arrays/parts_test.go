package arrays

import (
	"archive/zip"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

func TestValidationArraysAreTheTestPartIfThereIsNoOther(t *testing.T) {
	for names, want := range map[string]struct{ training, test []string }{
		"x_train y_train x_val y_val":                           {[]string{"x_train"}, []string{"x_val"}},
		"X y X_valid y_valid":                                   {[]string{"X"}, []string{"X_valid"}},
		"train_images train_labels val_images val_labels":       {[]string{"train_images"}, []string{"val_images"}},
		"x y x_val y_val x_test y_test":                         {[]string{"x"}, []string{"x_test"}},
		"x y x_val":                                             {[]string{"x"}, nil},
		"x y valid_lens x_valid y_valid valid_lens_valid":       {[]string{"x", "valid_lens"}, []string{"x_valid", "valid_lens_valid"}},
		"lens_val x_val y_val x y lens x_test y_test lens_test": {[]string{"x", "lens"}, []string{"x_test", "lens_test"}},
	} {
		// Each array holds its own place in the list, from 1, which shows which one was read.
		list, contents := strings.Fields(names), map[string][]byte{}
		for i, name := range list {
			shape := []int{1, 9}
			if strings.Contains(name, "lens") {
				shape = []int{1}
			}
			contents[name] = datatest.Npy(t, "<i4", shape, slices.Repeat([]int32{int32(i + 1)}, data.Size(shape)))
		}
		path := datatest.File(t, "d.npz", datatest.Npz(t, zip.Store, contents))
		read := func(part data.Part) []string {
			p, err := Load(path, part)
			if err != nil {
				t.Fatalf("%s: %v", names, err)
			}
			defer func() { _ = p.Close() }()
			arrays := []string{list[int(p.X.Number(0))-1]}
			for _, length := range p.Lengths {
				arrays = append(arrays, list[length-1])
			}
			return arrays
		}
		var test []string
		if HasTest(path) {
			test = read(data.Test)
		}
		if training := read(data.Training); !slices.Equal(training, want.training) || !slices.Equal(test, want.test) {
			t.Errorf("%s: training reads %v, and the test %v", names, training, test)
		}
	}
}
