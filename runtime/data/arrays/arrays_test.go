package arrays

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"math"
	"slices"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

var classifier = data.Options{Shape: []int{2}, Outputs: 3, Loss: "cross_entropy"}

func open(t *testing.T, path string, o data.Options) (*data.Set, error) {
	set, err := Open(path, data.Training, data.NewEncoding(o), o)
	if err == nil {
		t.Cleanup(func() { _ = set.Close() })
		set.Fit(nil, o)
	}
	return set, err
}

func read(content []byte, shape []int, limits data.Limits) (values []float32, err error) {
	err = Read(bytes.NewReader(content), "f", data.NewEncoding(data.Options{Shape: shape}), limits, func(sample data.Sample) error {
		values = append(values, sample.Values...)
		return nil
	})
	return values, err
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(content)
	_ = w.Close()
	return packed.Bytes()
}

func TestEveryTypeByteOrderAndCompression(t *testing.T) {
	for descr, c := range map[string]struct {
		values any
		want   []float32
	}{
		"b1": {[]bool{true, false}, []float32{1, 0}},
		"u1": {[]uint8{255, 51}, []float32{1, 0.2}},
		"i1": {[]int8{-51, 51}, []float32{-0.2, 0.2}},
		"u2": {[]uint16{65535, 2}, []float32{65535, 2}},
		"i2": {[]int16{-300, 2}, []float32{-300, 2}},
		"u4": {[]uint32{1 << 31, 2}, []float32{1 << 31, 2}},
		"i4": {[]int32{-70000, 2}, []float32{-70000, 2}},
		"u8": {[]uint64{1 << 63, 2}, []float32{1 << 63, 2}},
		"i8": {[]int64{-1 << 40, 2}, []float32{-1 << 40, 2}},
		"f2": {[]uint16{0xbe00, 0x4000}, []float32{-1.5, 2}},
		"f4": {[]float32{-1.5, 2}, []float32{-1.5, 2}},
		"f8": {[]float64{-1.5, 2}, []float32{-1.5, 2}},
	} {
		for _, order := range []string{"<", ">"} {
			for _, method := range []uint16{zip.Store, zip.Deflate} {
				set, err := open(t, datatest.File(t, "d.npz", datatest.Npz(t, method, map[string][]byte{
					"x": datatest.Npy(t, order+descr, []int{1, 2}, c.values), "y": datatest.Npy(t, order+"i2", []int{1}, []int16{2}),
				})), classifier)
				if err != nil {
					t.Fatal(err)
				}
				if got := datatest.Samples(set); !slices.Equal(got, c.want) || set.Labels[0] != 2 {
					t.Errorf("%s%s: got %v and %v, want %v and 2", order, descr, got, set.Labels, c.want)
				}
			}
		}
	}
}

func TestFortranOrder(t *testing.T) {
	const n = 70 // more than one block
	stored, want := make([]float32, n*6), make([]float32, n*6)
	for i := range want {
		want[i], stored[i/6+i/3%2*n+i%3*2*n] = float32(i), float32(i)
	}
	content := bytes.Replace(datatest.Npy(t, "<f4", []int{n, 2, 3}, stored), []byte("False"), []byte("True "), 1)
	if got, err := read(content, []int{2, 3}, data.Limits{}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTargets(t *testing.T) {
	x := datatest.Npy(t, "<f4", []int{2, 2}, make([]float32, 4))
	with := func(edit func(*data.Options)) data.Options {
		o := classifier
		edit(&o)
		return o
	}
	for name, c := range map[string]struct {
		y       []byte
		options data.Options
		labels  []int32
		targets []float32
	}{
		"a column":     {datatest.Npy(t, "|u1", []int{2, 1}, []uint8{2, 0}), classifier, []int32{2, 0}, nil},
		"whole floats": {datatest.Npy(t, "<f8", []int{2}, []float64{2, 0}), classifier, []int32{2, 0}, nil},
		"soft labels":  {datatest.Npy(t, "<f4", []int{2, 3}, []float32{0, 1, 0, .5, .5, 0}), classifier, nil, []float32{0, 1, 0, .5, .5, 0}},
		"one-hot": {
			datatest.Npy(t, "|u1", []int{2, 3}, []uint8{0, 1, 0, 0, 0, 1}),
			with(func(o *data.Options) { o.Task = data.Classify }), []int32{1, 2}, nil,
		},
		"text": {datatest.Npy(t, "<U2", []int{2}, []rune("zéa\x00")), with(func(o *data.Options) { o.Outputs = 2 }), []int32{1, 0}, nil},
		"signs": {
			datatest.Npy(t, "<i4", []int{2}, []int32{1, -1}),
			with(func(o *data.Options) { o.Classes = []string{"-1", "0", "1"} }), []int32{2, 0}, nil,
		},
		"names that could pass for indices": {
			datatest.Npy(t, "<i4", []int{2}, []int32{2, 1}),
			with(func(o *data.Options) { o.Classes = []string{"1", "2", "3"} }), []int32{1, 0}, nil,
		},
		"counts": {
			datatest.Npy(t, "|u1", []int{2}, []uint8{200, 7}),
			with(func(o *data.Options) { o.Outputs, o.Loss = 1, "mse" }), nil, []float32{200, 7},
		},
	} {
		set, err := open(t, datatest.Pair(t, x, c.y), c.options)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !slices.Equal(set.Labels, c.labels) || !slices.Equal(set.Targets, c.targets) {
			t.Errorf("%s: labels %v and targets %v", name, set.Labels, set.Targets)
		}
	}
}

func TestARowOfTargetsMustSingleOutAClass(t *testing.T) {
	x, o := datatest.Npy(t, "<f4", []int{1, 2}, make([]float32, 2)), classifier
	o.Task = data.Classify
	for _, row := range [][]float32{{0, 0, 0}, {0, 1, 1}, {1, 0, float32(math.NaN())}} {
		_, err := open(t, datatest.Pair(t, x, datatest.Npy(t, "<f4", []int{1, 3}, row)), o)
		datatest.Refused(t, err, "sample 0 do not single out")
	}
}

func TestFaultsAreNamed(t *testing.T) {
	values := make([]float32, 40)
	x, y := datatest.Npy(t, "<f4", []int{20, 2}, values), datatest.Npy(t, "<i8", []int{20}, make([]int64, 20))
	values[21] = float32(math.Inf(-1))
	pair := func(x, y []byte) []byte { return datatest.Npz(t, zip.Store, map[string][]byte{"x": x, "y": y}) }
	flipped := pair(x, y)
	flipped[150] ^= 1
	for want, content := range map[string][]byte{
		"cut short or damaged":   pair(x, y)[:300],
		"checksum":               flipped,
		"needs 160 bytes":        pair(x[:len(x)-1], y),
		"input [10 1] is -Inf":   pair(datatest.Npy(t, "<f4", []int{20, 2}, values), y),
		"20 inputs but 1":        pair(x, datatest.Npy(t, "<i8", []int{1}, []int64{0})),
		"label of sample 0 is 3": pair(x, datatest.Npy(t, "|u1", []int{20}, bytes.Repeat([]byte{3}, 20))),
		"shape is [1], but":      pair(datatest.Npy(t, "<f4", []int{20, 1}, values[:20]), y),
		"Python objects":         pair(x, datatest.Npy(t, "|O", []int{20}, []byte{})),
		`type "c8"`:              pair(datatest.Npy(t, "<c8", []int{20}, values), y),
		"empty":                  pair(datatest.Npy(t, "<f4", []int{0, 2}, []byte{}), y),
		`no array "y", only "x"`: datatest.Npz(t, zip.Store, map[string][]byte{"x": x}),
		"no targets":             x,
	} {
		_, err := open(t, datatest.File(t, "d.npz", content), classifier)
		datatest.Refused(t, err, "d.npz", want)
	}
	_, err := read(datatest.Npy(t, "|u1", []int{4, 5, 3}, make([]byte, 60)), []int{3, 4, 5}, data.Limits{})
	datatest.Refused(t, err, "channels_last")
}

func TestIDXFolder(t *testing.T) {
	images := datatest.IDX([]int{2, 2, 2}, []byte{0, 51, 0, 0, 255, 0, 0, 0})
	files := map[string][]byte{
		"train-images-idx3-ubyte": images, "train-images-idx3-ubyte.gz": gzipped(images),
		"train-labels.idx1-ubyte.gz": gzipped(datatest.IDX([]int{2}, []byte{2, 1})),
	}
	o := data.Options{Shape: []int{4}, Outputs: 3}
	folder := datatest.Folder(t, files)
	set, err := open(t, folder, o)
	if err != nil {
		t.Fatal(err)
	}
	if got := datatest.Samples(set); !slices.Equal(got, []float32{0, .2, 0, 0, 1, 0, 0, 0}) || !slices.Equal(set.Labels, []int32{2, 1}) {
		t.Errorf("got %v and %v", got, set.Labels)
	}
	if HasTest(folder) || !set.Encoding.TakesImages() {
		t.Error("want no test part, and a network that takes pictures")
	}
	files["t10k-images-idx3-ubyte.gz"] = gzipped(images)[:20]
	if folder = datatest.Folder(t, files); !HasTest(folder) {
		t.Error("the test part was not found")
	}
	_, err = Open(folder, data.Test, set.Encoding, o)
	datatest.Refused(t, err, "t10k-images", "cut short")
}

func TestDecompressionIsLimited(t *testing.T) {
	large := datatest.Npy(t, "|u1", []int{1 << 18, 2}, make([]byte, 1<<19))
	for _, content := range [][]byte{large, gzipped(large), datatest.Npz(t, zip.Deflate, map[string][]byte{"x": large})} {
		if _, err := read(content, []int{2}, data.Limits{Bytes: 1 << 16}); !errors.Is(err, data.ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzRead(f *testing.F) {
	x := datatest.Npy(f, "<f4", []int{2, 2, 3}, make([]float32, 12))
	f.Add(x)
	f.Add(bytes.Replace(x, []byte("False"), []byte("True "), 1))
	f.Add(datatest.IDX([]int{1, 2, 3}, make([]byte, 6)))
	f.Add(gzipped(x))
	f.Add(datatest.Npz(f, zip.Store, map[string][]byte{"x": x}))
	f.Fuzz(func(t *testing.T, content []byte) {
		values, err := read(content, []int{2, 3}, data.Limits{Bytes: 1 << 16})
		if err == nil && (len(values) == 0 || slices.ContainsFunc(values, func(v float32) bool { return v-v != 0 })) {
			t.Errorf("accepted %v", values)
		}
	})
}
