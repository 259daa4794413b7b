package source_test

import (
	"archive/zip"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
	"kiln/runtime/data/source"
)

const rows = 61

// besideSmall returns an array whose rows are pairs: a small number, and a value.
func besideSmall[T int32 | int64 | float32 | float64](t *testing.T, descr string, shape []int, value func(row float64) float64) []byte {
	var values []T
	for i := range data.Size(shape) {
		row := float64(i / data.Size(shape[1:]))
		values = append(values, T([]float64{row, value(row)}[i%2]))
	}
	return datatest.Npy(t, descr, shape, values)
}

func labelled(t *testing.T, arrays map[string][]byte) string {
	arrays["y"] = datatest.Npy(t, "|u1", []int{rows}, make([]uint8, rows))
	return datatest.File(t, "times.npz", datatest.Npz(t, zip.Store, arrays))
}

func classifierOf(shape ...int) data.Options {
	return data.Options{Shape: shape, Outputs: 2, Loss: "cross_entropy"}
}

func inAMinute(row float64) float64 { return 1.7e9 + row }

func TestTrainingRefusesVariationThatFloat32Loses(t *testing.T) {
	flat, signal := []int{rows, 2}, []int{rows, 5, 2}
	floats := func(value func(float64) float64) []byte { return besideSmall[float64](t, "<f8", flat, value) }
	const refusal = "times.npz: column 1 (counting from 0) goes from 1700000000 to 1700000060, and that variation is lost in float32, " +
		"which the network takes: it has steps of 128 there; subtract 1700000000 from that column"
	for name, c := range map[string]struct {
		x    []byte
		want string // in the error, if there is one
	}{
		"float64":          {floats(inAMinute), refusal},
		"int64":            {besideSmall[int64](t, "<i8", flat, inAMinute), refusal},
		"big-endian int32": {besideSmall[int32](t, ">i4", flat, inAMinute), refusal},
		"ten minutes":      {floats(func(row float64) float64 { return 1.7e9 + 10*row }), "column 1"},
		"negative":         {floats(func(row float64) float64 { return -1e6 - row/1000 }), "steps of 0.0625"},

		"an hour":         {floats(func(row float64) float64 { return 1.7e9 + 60*row }), ""},
		"exact":           {floats(func(row float64) float64 { return 1.7e9 + 128*float64(int(row)%2) }), ""},
		"constant":        {floats(func(float64) float64 { return 1.7e9 + 0.1 }), ""},
		"constant sums":   {floats(func(row float64) float64 { return 1e6 + 0.1 + row*1e-11 }), ""},
		"all but white":   {floats(func(row float64) float64 { return 255 - row*1e-6 }), ""},
		"tiny":            {floats(func(row float64) float64 { return row * 1e-60 }), ""},
		"already float32": {besideSmall[float32](t, "<f4", flat, inAMinute), ""},
	} {
		set, err := source.Training(labelled(t, map[string][]byte{"x": c.x}), classifierOf(2))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
		if err == nil {
			_ = set.Close()
		}
	}

	times := besideSmall[float64](t, "<f8", signal, inAMinute)
	o := classifierOf(2, 5)
	o.ChannelsLast = true
	_, err := source.Training(labelled(t, map[string][]byte{"x": times}), o)
	datatest.Refused(t, err, "times.npz: channel 1 ")

	// As [2, 1, 1, 5], each channel has both kinds of value, and so varies widely.
	if _, err := source.Training(labelled(t, map[string][]byte{"x": besideSmall[float64](t, "<f8", []int{rows, 10}, inAMinute)}), classifierOf(2, 1, 1, 5)); err != nil {
		t.Error(err)
	}

	port := func(name string, dims ...int) data.Port { return data.Port{Name: name, Type: data.Float32, Dims: dims} }
	o = classifierOf(2)
	o.Inputs = []data.Port{port("a", data.Batch, 2), port("b", data.Batch, 5, 2)}
	_, err = source.Training(labelled(t, map[string][]byte{"a": floats(func(float64) float64 { return 0 }), "b": times}), o)
	datatest.Refused(t, err, `times.npz: for "b", channel 1 `)

	// Zeros past the lengths would make the channel seem to vary widely.
	var padded []float64
	lengths := make([]uint8, rows)
	for row := range lengths {
		padded, lengths[row] = append(padded, 1, inAMinute(float64(row)), 0, 0, 0, 0), 1
	}
	o = classifierOf(2, 3)
	o.Inputs = []data.Port{port("input", data.Batch, data.Length, 2), {Name: "lengths", Type: data.Int64, Dims: []int{data.Batch}, Gives: data.Counts}}
	o.Inputs[0].MaxLength, o.Inputs[1].MaxLength = 3, 3
	_, err = source.Training(labelled(t, map[string][]byte{
		"x": datatest.Npy(t, "<f8", []int{rows, 3, 2}, padded), "lengths": datatest.Npy(t, "|u1", []int{rows}, lengths),
	}), o)
	datatest.Refused(t, err, `for "input", channel 1 (counting from 0) goes from 1700000000 to 1700000060`)
}

func TestRoundingIsJudgedByWhatTheWeightsLearnedFrom(t *testing.T) {
	o, x := classifierOf(2), besideSmall[float64](t, "<f8", []int{rows, 2}, inAMinute)
	path := labelled(t, map[string][]byte{"x": x})
	for std, blurred := range map[float64]bool{17: true, 1e7: false} {
		e := data.NewEncoding(o)
		e.Kind, e.Classes, e.InputScaling = data.Arrays, data.NumberedClasses(2), &data.InputScaling{Mean: []float64{30, 1.7e9}, Std: []float64{17, std}}
		test, err := source.Test(path, e, o)
		if err != nil {
			t.Fatal(err)
		}
		if noted := strings.Contains(strings.Join(test.Notes, "\n"), "lost in float32"); noted != blurred {
			t.Errorf("std %v: the notes are %q", std, test.Notes)
		}
		_ = test.Close()
		if _, err := source.TrainingFrom(path, e, o); (err != nil) != blurred {
			t.Errorf("std %v: further training gives %v", std, err)
		}
		if _, err := inputOf(x, e); err != nil {
			t.Errorf("std %v: predicting gives %v", std, err)
		}
	}
}
