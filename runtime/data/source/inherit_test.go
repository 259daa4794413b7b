package source

import (
	"image"
	"slices"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

// trainAgain fits first, and then second as a run does that starts from the first one's weights.
func trainAgain(t *testing.T, first, second string, o data.Options, newHead bool) *data.Set {
	t.Helper()
	metadata := map[string]string{}
	var set *data.Set
	for _, path := range []string{first, second} {
		e, err := data.Inherit(metadata, o, newHead)
		if err == nil {
			set, err = TrainingFrom(path, e, o)
		}
		if err == nil {
			err = set.Fit(nil, o).Save(metadata)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return set
}

func TestContinuedTrainingKeepsTheClassesOfPictures(t *testing.T) {
	picture := datatest.PNG(t, image.NewGray(image.Rect(0, 0, 2, 2)))
	both := datatest.Folder(t, map[string][]byte{"cat/1.png": picture, "dog/1.png": picture})
	dogs := datatest.Folder(t, map[string][]byte{"Dog/1.png": picture, "Cat/1.png": picture, "Dog/2.png": picture})
	o := data.Options{Shape: []int{1, 2, 2}, Outputs: 2, Loss: "cross_entropy"}
	for newHead, want := range map[bool][]string{false: {"cat", "dog"}, true: {"Cat", "Dog"}} {
		if set := trainAgain(t, both, dogs, o, newHead); !slices.Equal(set.Encoding.Classes, want) || !slices.Equal(set.Labels, []int32{0, 1, 1}) {
			t.Errorf("new head %t: classes %q, labels %v", newHead, set.Encoding.Classes, set.Labels)
		}
	}
}

func TestContinuedTrainingKeepsTheScaleOfArrays(t *testing.T) {
	pair := func(targets ...float32) string {
		return datatest.Pair(t, datatest.Npy(t, "<f4", []int{2, 1}, []float32{0, 1}), datatest.Npy(t, "<f4", []int{2}, targets))
	}
	o := data.Options{Shape: []int{1}, Outputs: 1, Loss: "mse", ScaleTargets: new(true)}
	for newHead, want := range map[bool][]float32{false: {1, 3}, true: {-1, 1}} {
		if set := trainAgain(t, pair(10, 30), pair(30, 50), o, newHead); !slices.Equal(set.Targets, want) {
			t.Errorf("new head %t: targets %v, want %v", newHead, set.Targets, want)
		}
	}
}
