package data

import "testing"

func TestAnOddSampleWidensNeitherEndOfTheTypicalRange(t *testing.T) {
	var r Ranges
	r.Add([]float32{-1, 2})
	r.Add([]float32{-1000, 1000})
	if got := r.typical(); got.Low != -1 || got.High != 2 {
		t.Errorf("got %+v, want -1 to 2", got)
	}
}
