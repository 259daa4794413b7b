package source_test

import (
	"bytes"
	"image"
	"image/color"
	"slices"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
	"kiln/runtime/data/source"
)

var twoPixels = data.Options{Shape: []int{1, 1, 2}, Outputs: 2, Loss: "cross_entropy"}

func array[T uint8 | uint16 | int64 | float32 | float64](t *testing.T, descr string, a, b T) []byte {
	return datatest.Npy(t, descr, []int{1, 2}, []T{a, b})
}

func picture16(t *testing.T, a, b uint16) []byte {
	picture := image.NewGray16(image.Rect(0, 0, 2, 1))
	picture.SetGray16(0, 0, color.Gray16{a})
	picture.SetGray16(1, 0, color.Gray16{b})
	return datatest.PNG(t, picture)
}

// trainedOn returns the encoding as weights would hold it, and the samples that training saw.
func trainedOn(t *testing.T, path string) (*data.Encoding, []float32) {
	t.Helper()
	set, err := source.Training(path, twoPixels)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = set.Close() }()
	metadata := map[string]string{}
	if err := set.Fit(nil, twoPixels).Save(metadata); err != nil {
		t.Fatal(err)
	}
	return loaded(t, metadata, twoPixels), datatest.Samples(set)
}

func loaded(t *testing.T, metadata map[string]string, o data.Options) *data.Encoding {
	t.Helper()
	e, err := data.Load(metadata, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func inputOf(file []byte, e *data.Encoding) (input []float32, err error) {
	err = source.Read(bytes.NewReader(file), "file", e, data.Limits{}, func(sample data.Sample) error {
		input = slices.Clone(sample.Values)
		return nil
	})
	return input, err
}

func TestNumbersGiveOneInputInEveryType(t *testing.T) {
	onArray := func(x []byte) *data.Encoding {
		e, _ := trainedOn(t, datatest.Pair(t, x, datatest.Npy(t, "<i8", []int{1}, []int64{0})))
		return e
	}
	imported := func(edit func(*data.Options)) *data.Encoding {
		o := twoPixels
		edit(&o)
		return loaded(t, nil, o)
	}
	format1 := func(text string) *data.Encoding {
		return loaded(t, map[string]string{data.MetadataKey: text}, twoPixels)
	}
	picture := datatest.PNG(t, &image.Gray{Pix: []byte{255, 51}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)})
	bytes, floats, scaled := array[uint8](t, "|u1", 255, 51), array[float32](t, "<f4", 255, 51), array[float32](t, "<f4", 1, .2)
	arrays := [][]byte{bytes, floats, array[int64](t, "<i8", 255, 51), array[float64](t, ">f8", 255, 51)}
	all := append(slices.Clone(arrays), picture, picture16(t, 255*257, 51*257))
	onPictures, _ := trainedOn(t, datatest.Folder(t, map[string][]byte{"a/1.png": picture, "b/1.png": picture}))
	asTheyAre, divided := []float32{255, 51}, []float32{1, .2}
	for name, c := range map[string]struct {
		encoding *data.Encoding
		files    [][]byte
		want     []float32
	}{
		"trained on floats to 255":    {onArray(floats), all, asTheyAre},
		"trained on bytes":            {onArray(bytes), append(all, scaled), divided},
		"trained on floats to 1":      {onArray(scaled), append(all, scaled), divided},
		"trained on pictures":         {onPictures, append(all, scaled), divided},
		"trained on any other floats": {onArray(array[float32](t, "<f4", -300, 250.5)), arrays, asTheyAre},
		"trained on 16-bit numbers":   {onArray(array[uint16](t, "<u2", 4000, 7)), append(arrays, picture16(t, 255, 51)), asTheyAre},
		"trained on a mask of bytes":  {onArray(array[uint8](t, "|u1", 0, 1)), [][]byte{array[float32](t, "<f4", 1, 0)}, []float32{1. / 255, 0}},
		"trained on a mask of floats": {onArray(array[float32](t, "<f4", 0, 1)), [][]byte{array[uint8](t, "|u1", 1, 0)}, []float32{1, 0}},
		"imported, for 0 to 255":      {imported(func(o *data.Options) { o.ByteRange = []float64{0, 255} }), all, asTheyAre},
		"imported, for 0 to 1":        {imported(func(o *data.Options) { o.ByteRange = []float64{0, 1} }), append(all, scaled), divided},
		"imported, for -5 to 5":       {imported(func(o *data.Options) { o.ByteRange = []float64{-5, 5} }), all, []float32{5, -3}},
		"imported, dividing itself":   {imported(func(o *data.Options) { o.ScalesBytes = true }), all, asTheyAre},
		"imported, unknown: bytes":    {imported(func(*data.Options) {}), [][]byte{bytes, picture, scaled}, divided},
		"imported, unknown: floats":   {imported(func(*data.Options) {}), [][]byte{floats}, asTheyAre},
		"format 1, to 255":            {format1(`{"version":1,"kind":"arrays","to_255":true}`), all, asTheyAre},
		"format 1, bytes":             {format1(`{"version":1,"kind":"arrays"}`), [][]byte{bytes, picture, scaled}, divided},
		"format 1, floats":            {format1(`{"version":1,"kind":"arrays"}`), [][]byte{floats}, asTheyAre},
		"format 1, pictures":          {format1(`{"version":1,"kind":"images"}`), [][]byte{picture16(t, 65500, 13100)}, divided},
	} {
		for i, file := range c.files {
			if got, err := inputOf(file, c.encoding); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("%s, file %d: got %v, %v; want %v", name, i, got, err, c.want)
			}
		}
	}

	_, err := inputOf(picture, onArray(array[float32](t, "<f4", -1, 1)))
	datatest.Refused(t, err, "from -1 to 1", "byte_range")
	_, err = inputOf(array[float32](t, "<f4", 0, 1), onArray(bytes))
	datatest.Refused(t, err, "only 0 and 1")
	_, err = inputOf(array[uint8](t, "|u1", 0, 9), onArray(scaled))
	datatest.Refused(t, err, "whether to divide it by 255")
}

func TestSixteenBitsAreKept(t *testing.T) {
	plain := datatest.PNG(t, &image.Gray{Pix: []byte{255, 51}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)})
	e, samples := trainedOn(t, datatest.Folder(t, map[string][]byte{"a/1.png": plain, "b/1.png": picture16(t, 30000, 30100)}))
	want := []float32{1, .2, 30000. / 65535, 30100. / 65535}
	if !slices.Equal(samples, want) {
		t.Errorf("training saw %v, want %v", samples, want)
	}
	for i, file := range [][]byte{picture16(t, 30000, 30100), array[uint16](t, "<u2", 30000, 30100), array[float32](t, "<f4", 30000, 30100)} {
		if got, err := inputOf(file, e); err != nil || !slices.Equal(got, want[2:]) {
			t.Errorf("file %d: got %v, %v", i, got, err)
		}
	}
}

func TestAFlatInputKeepsTheOrderOfTrainingsAxes(t *testing.T) {
	o, values := data.Options{Shape: []int{12}, Outputs: 2}, []byte{255, 0, 0, 0, 255, 0, 0, 0, 255, 51, 51, 51}
	x, y := datatest.Npy(t, "|u1", []int{1, 2, 2, 3}, values), datatest.Npy(t, "<i8", []int{1}, []int64{0})
	set, err := source.Training(datatest.Pair(t, x, y), o)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = set.Close() }()
	picture := datatest.PNG(t, datatest.Paint(2, 2, func(x, y int) color.Color {
		rgb := values[6*y+3*x:]
		return color.RGBA{rgb[0], rgb[1], rgb[2], 255}
	}))
	e := set.Fit(nil, o)
	if got, err := inputOf(picture, e); err != nil || !slices.Equal(got, datatest.Samples(set)) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = inputOf(datatest.Npy(t, "|u1", []int{1, 3, 2, 2}, values), e)
	datatest.Refused(t, err, "another order")
}
