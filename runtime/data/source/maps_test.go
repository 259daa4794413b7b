package source

import (
	"slices"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

func TestTargetsThatDoNotFitAMapAreRefused(t *testing.T) {
	x := datatest.Npy(t, "<f4", []int{1, 1, 3}, []float32{1, 2, 3})
	for want, c := range map[string]struct {
		loss   string
		shape  []int
		values []float32
	}{
		"target [0 2] is 2, but the network's 2 classes": {"cross_entropy", []int{1, 3}, []float32{0, 1, 2}},
		"or [3] with the class of each position":         {"cross_entropy", []int{1}, []float32{0}},
		"sum to 2 over the channels at position 1":       {"cross_entropy", []int{1, 2, 3}, []float32{1, 1, 0, 0, 1, 1}},
		"divide them by 255":                             {"binary_cross_entropy", []int{1, 2, 3}, []float32{0, 255, 0, 0, 0, 0}},
		"move their channels first":                      {"mse", []int{1, 3, 2}, make([]float32, 6)},
	} {
		path := datatest.Pair(t, x, datatest.Npy(t, "<f4", c.shape, c.values))
		_, err := Training(path, data.Options{Shape: []int{1, 3}, Outputs: 6, MapShape: []int{2, 3}, Loss: c.loss})
		datatest.Refused(t, err, want)
	}
}

func TestAugmentationMovesAMapsTargetsWithItsSample(t *testing.T) {
	mask := []float32{0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0}
	o := data.Options{
		Shape: []int{1, 3, 4}, Outputs: 24, MapShape: []int{2, 3, 4}, Loss: "cross_entropy",
		Augment: data.Augment{Shift: 1, Flip: true, Rotate: 20},
	}
	array := datatest.Npy(t, "<f4", []int{1, 3, 4}, mask)
	set, err := Training(datatest.Pair(t, array, array), o)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = set.Close() }()
	set.Fit(nil, o)
	sample, target := make([]float32, 12), make([]float32, 24)
	for epoch := range 10 {
		set.Augmented(0, 1, epoch, sample)
		if set.AugmentedTarget(0, 1, epoch, target); !slices.Equal(target[12:], sample) || slices.Equal(sample, mask) {
			t.Errorf("the sample is %v, and its second class %v", sample, target[12:])
		}
	}
	o.MapShape = []int{2, 2, 2}
	datatest.Refused(t, o.CheckAugment(), "cannot move targets")
}
