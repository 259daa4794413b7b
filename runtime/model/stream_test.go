package model_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/model/modeltest"
)

func TestFailedSamplesKeepTheirPlaces(t *testing.T) {
	const count, notFinite = 3000, 2000
	fails := func(i int) bool { return i%7 == 0 || i > 300 && i < 1500 }
	m := modeltest.New(t, options(1, "mse", ""), nil)
	predictions, err := m.PredictEach(func(yield func(data.Sample) error) error {
		for i := range count {
			sample := data.Sample{Values: make([]float32, m.InputSize()), Unusual: []string{"x"}}
			if sample.Values[0] = float32(i); i == notFinite {
				sample.Values[0] = float32(math.NaN())
			}
			if fails(i) {
				sample = data.Sample{Err: errors.New("unreadable")}
			}
			if err := yield(sample); err != nil {
				return err
			}
		}
		return nil
	})
	if len(predictions) != count || err == nil || !strings.HasPrefix(err.Error(), "unreadable (and ") {
		t.Fatalf("%d predictions, %v", len(predictions), err)
	}
	for i, p := range predictions {
		answered := slices.Equal(p.Values, []float32{float32(i)}) && slices.Equal(p.Unusual, []string{"x"})
		if answered == (fails(i) || i == notFinite) {
			t.Fatalf("sample %d: %+v", i, p)
		}
	}
}
