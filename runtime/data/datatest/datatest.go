// Package datatest makes the files that tests read.
package datatest

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data"
)

// Folder writes files, by slash-separated name, into a new folder.
func Folder(t testing.TB, files map[string][]byte) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, filepath.FromSlash(name))
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, content, 0o644))
	}
	return folder
}

// File writes one file into a new folder, and returns its path.
func File[T string | []byte](t testing.TB, name string, content T) string {
	t.Helper()
	return filepath.Join(Folder(t, map[string][]byte{name: []byte(content)}), name)
}

// Npy returns an .npy file of a NumPy type such as "<f4". The values are a slice of the matching Go type.
func Npy(t testing.TB, descr string, shape []int, values any) []byte {
	t.Helper()
	var sizes strings.Builder
	for _, n := range shape {
		fmt.Fprintf(&sizes, "%d, ", n)
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", descr, &sizes)
	content := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	var order binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	content, err := binary.Append(content, order, values)
	check(t, err)
	return content
}

// Npz returns an .npz file of .npy files, stored by a method of archive/zip.
func Npz(t testing.TB, method uint16, arrays map[string][]byte) []byte {
	t.Helper()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: method})
		check(t, err)
		_, err = w.Write(arrays[name])
		check(t, err)
	}
	check(t, archive.Close())
	return content.Bytes()
}

// Pair writes an .npz file of the arrays x and y, and returns its path.
func Pair(t testing.TB, x, y []byte) string {
	t.Helper()
	return File(t, "data.npz", Npz(t, zip.Store, map[string][]byte{"x": x, "y": y}))
}

// IDX returns an IDX file of bytes.
func IDX(shape []int, values []byte) []byte {
	content := []byte{0, 0, 8, byte(len(shape))}
	for _, n := range shape {
		content = binary.BigEndian.AppendUint32(content, uint32(n))
	}
	return append(content, values...)
}

// Paint returns a picture with the given colour at each pixel.
func Paint(width, height int, at func(x, y int) color.Color) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		picture.Set(i%width, i/width, at(i%width, i/width))
	}
	return picture
}

// PNG returns a picture as a file.
func PNG(t testing.TB, picture image.Image) []byte {
	t.Helper()
	var content bytes.Buffer
	check(t, png.Encode(&content, picture))
	return content.Bytes()
}

// Samples returns all of a set's samples, one after another.
func Samples(set *data.Set) []float32 {
	size := set.Encoding.Size()
	values := make([]float32, set.Len*size)
	for i := range set.Len {
		set.Sample(i, values[i*size:][:size])
	}
	return values
}

// Refused fails the test unless err holds each of the words.
func Refused(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got error %v, want one with %q", err, word)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
