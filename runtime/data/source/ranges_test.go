package source_test

import (
	"bytes"
	"image/color"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
	"kiln/runtime/data/source"
)

func trainedOnArray(t *testing.T, x []byte) *data.Encoding {
	e, _ := trainedOn(t, datatest.Pair(t, x, datatest.Npy(t, "<i8", []int{1}, []int64{0})))
	return e
}

func TestRowsOfNumbersAreReadAsArraysAre(t *testing.T) {
	e, want := trainedOnArray(t, array[uint8](t, "|u1", 255, 0)), []float32{1, .2}
	for _, row := range []string{"255,51\n", "1,0.2\n"} {
		if got, err := inputOf([]byte(row), e); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v", row, got, err)
		}
	}
	set, err := source.Test(datatest.File(t, "t.csv", "a,b,y\n255,51,0\n"), e, twoPixels)
	if err != nil || !slices.Equal(datatest.Samples(set), want) {
		t.Errorf("as labelled data: %+v, %v", set, err)
	}
	_, err = inputOf([]byte("4000,51\n"), e)
	datatest.Refused(t, err, "file: the values are unlike training's")
}

func TestValuesFarFromTrainingsAreScaledOrRefused(t *testing.T) {
	floats := func(a, b float32) []byte { return array(t, "<f4", a, b) }
	onBytes, onUnit := trainedOnArray(t, array[uint8](t, "|u1", 255, 0)), trainedOnArray(t, floats(1, .1))
	for name, c := range map[string]struct {
		encoding *data.Encoding
		file     []byte
		want     []float32 // nil for a refusal
	}{
		"resized, for 0 to 1":   {onUnit, floats(255, 127.5), []float32{1, .5}},
		"16 bits, for 0 to 1":   {onUnit, array[uint16](t, "<u2", 65535, 13107), []float32{1, .2}},
		"16 bits, for bytes":    {onBytes, array[uint16](t, "<u2", 65535, 13107), []float32{1, .2}},
		"12 bits, for bytes":    {onBytes, array[uint16](t, "<u2", 4095, 0), nil},
		"-1 to 1, for bytes":    {onBytes, floats(-.9, .9), nil},
		"-1 to 1, for 0 to 1":   {onUnit, floats(-.9, .9), nil},
		"bytes, for -1 to 1":    {trainedOnArray(t, floats(-1, .9)), array[uint8](t, "|u1", 255, 0), nil},
		"0 to 1, for 0 to 255":  {trainedOnArray(t, floats(255, 0)), floats(1, .2), nil},
		"one odd sample in few": {trainedOnArray(t, floats(-1, .9)), datatest.Npy(t, "<f4", []int{3, 2}, []float32{90, 0, 1, 0, 0, 1}), []float32{0, 1}},
	} {
		got, err := inputOf(c.file, c.encoding)
		if c.want == nil {
			datatest.Refused(t, err, "unlike training's", "--allow-drift")
			err = source.Read(bytes.NewReader(c.file), "file", c.encoding, data.Limits{AllowDrift: true}, func(data.Sample) error { return nil })
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
}

func TestPicturesInAnArrayMayHaveTheirChannelsLast(t *testing.T) {
	o, values := data.Options{Shape: []int{3, 2, 2}, Outputs: 2}, []byte{255, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
	picture := datatest.PNG(t, datatest.Paint(2, 2, func(x, y int) color.Color {
		rgb := values[6*y+3*x:]
		return color.RGBA{rgb[0], rgb[1], rgb[2], 255}
	}))
	set, err := source.Training(datatest.Folder(t, map[string][]byte{"a/1.png": picture, "b/1.png": picture}), o)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = set.Close() }()
	got, err := inputOf(datatest.Npy(t, "|u1", []int{1, 2, 2, 3}, values), set.Fit(nil, o))
	if want := datatest.Samples(set)[:12]; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAFileIsJudgedWithoutACopy(t *testing.T) {
	const rows, padding = 2000, 4000
	e := trainedOnArray(t, array[uint8](t, "|u1", 255, 0))
	file, err := os.Open(datatest.File(t, "t.csv", strings.Repeat("255,"+strings.Repeat(" ", padding)+"51\n", rows)))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	heldAtLastRow := func(r io.Reader) (held int64) {
		count := 0
		err := source.Read(r, "t.csv", e, data.Limits{}, func(data.Sample) error {
			if count++; count == rows {
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				held = int64(memory.HeapAlloc)
			}
			return nil
		})
		if _, notRewound := file.Seek(0, io.SeekStart); err != nil || notRewound != nil || count != rows {
			t.Fatal(count, err, notRewound)
		}
		return held
	}
	if ofFile, ofStream := heldAtLastRow(file), heldAtLastRow(io.MultiReader(file)); ofStream-ofFile < rows*padding/2 {
		t.Errorf("a file holds %d bytes, and a stream %d", ofFile, ofStream)
	}
}
