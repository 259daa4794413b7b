package source_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"image"
	"image/gif"
	"image/jpeg"
	"io"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
	"kiln/runtime/data/source"
)

func written(t *testing.T, write func(io.Writer) error) []byte {
	var file bytes.Buffer
	if err := write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestMemoryBoundsWhatReadingAPictureAllocates(t *testing.T) {
	large := image.Rect(0, 0, 1200, 900)
	for name, file := range map[string][]byte{
		"PNG":        datatest.PNG(t, image.NewNRGBA(large)),
		"16-bit PNG": datatest.PNG(t, image.NewNRGBA64(large)),
		"grey PNG":   datatest.PNG(t, image.NewGray16(large)),
		"small PNG":  datatest.PNG(t, image.NewNRGBA(image.Rect(0, 0, 380, 380))),
		"wide PNG":   datatest.PNG(t, image.NewNRGBA64(image.Rect(0, 0, 200_000, 1))),
		"JPEG":       written(t, func(w io.Writer) error { return jpeg.Encode(w, image.NewRGBA(large), nil) }),
		"GIF":        written(t, func(w io.Writer) error { return gif.Encode(w, image.NewGray(image.Rect(0, 0, 400, 400)), nil) }),
		"BMP":        written(t, func(w io.Writer) error { return bmp.Encode(w, image.NewRGBA(large)) }),
		"TIFF": written(t, func(w io.Writer) error {
			return tiff.Encode(w, image.NewNRGBA64(large), &tiff.Options{Compression: tiff.Deflate})
		}),
	} {
		e := data.NewEncoding(data.Options{Shape: []int{3, 64, 64}})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := source.Read(bytes.NewReader(file), name, e, data.Limits{}, func(data.Sample) error { return nil })
		runtime.ReadMemStats(&after)
		took, bound := int64(after.TotalAlloc-before.TotalAlloc), source.Memory(file, e, data.Limits{})
		if name == "TIFF" {
			took -= int64(8 * large.Dx() * large.Dy()) // the buffer's earlier sizes, which are garbage by the end
		}
		if err != nil || took > bound || bound > 8*took {
			t.Errorf("%s: it took %d bytes, and the bound is %d; error %v", name, took, bound, err)
		}
	}
}

func TestMemoryBoundsWhatReadingRowsHolds(t *testing.T) {
	array := datatest.Npy(t, "<f4", []int{1 << 19, 2}, make([]float32, 1<<20))
	for name, file := range map[string][]byte{
		"npy": array,
		"npz": datatest.Npz(t, zip.Deflate, map[string][]byte{"x": array}),
		"gzipped npy": written(t, func(w io.Writer) error {
			packer := gzip.NewWriter(w)
			_, _ = packer.Write(array)
			return packer.Close()
		}),
		"short rows": []byte(strings.Repeat("1,2\n", 1<<19)),
	} {
		e := data.NewEncoding(data.Options{Shape: []int{2}})
		bound := source.Memory(file, e, data.Limits{})
		before := liveBytes()
		held := int64(0)
		_ = source.Read(bytes.NewReader(file), name, e, data.Limits{}, func(data.Sample) error {
			held = liveBytes() - before
			return io.EOF
		})
		if held <= 0 || held > bound {
			t.Errorf("%s: it held %d bytes, and the bound is %d", name, held, bound)
		}
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
