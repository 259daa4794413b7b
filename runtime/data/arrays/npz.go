package arrays

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"kiln/runtime/data"
	"kiln/runtime/data/internal/spool"
)

const zipMagic = "PK\x03\x04"

// npz is a zip file of arrays.
type npz struct {
	content []byte
	files   []*zip.File
}

func parseNpz(content []byte) (*npz, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, fmt.Errorf("the .npz file is cut short or damaged (%w)", err)
	}
	return &npz{content, archive.File}, nil
}

func (z *npz) find(name string) *zip.File {
	i := slices.IndexFunc(z.files, func(f *zip.File) bool { return f.Name == name+".npy" })
	if i < 0 {
		i = slices.IndexFunc(z.files, func(f *zip.File) bool { return strings.EqualFold(f.Name, name+".npy") })
	}
	if i < 0 {
		return nil
	}
	return z.files[i]
}

// names returns what a part's arrays are called here: one for each input, and the targets.
func (z *npz) names(part data.Part, ports []data.Port) (x []string, y string, found bool) {
	if i := data.LengthsInput(ports); i >= 0 && ports[i].OnlyLengths() {
		x, y, found = z.names(part, slices.Delete(slices.Clone(ports), i, i+1))
		return slices.Insert(x, i, z.nameIn(part, ports[i].Name)), y, found
	}
	for _, pair := range z.pairNames(part) {
		if len(ports) <= 1 && z.find(pair[0]) != nil {
			return []string{pair[0]}, pair[1], true
		}
	}
	target := "y"
	if slices.ContainsFunc(ports, func(p data.Port) bool { return strings.EqualFold(p.Name, target) }) {
		target = "target"
	}
	named := func(ending string) (names []string) {
		for _, port := range ports {
			names = append(names, port.Name+ending)
		}
		return names
	}
	endings := z.endings(part)
	for _, ending := range endings {
		if x := named(ending); slices.ContainsFunc(x, func(name string) bool { return z.find(name) != nil }) {
			return x, target + ending, true
		}
	}
	if len(ports) <= 1 {
		return []string{"x" + endings[0]}, "y" + endings[0], false
	}
	return named(endings[0]), target + endings[0], false
}

// nameIn returns what a port's array is called in a part.
func (z *npz) nameIn(part data.Part, port string) string {
	endings := z.endings(part)
	return port + endings[max(0, slices.IndexFunc(endings, func(ending string) bool { return z.find(port+ending) != nil }))]
}

// hasTest does not know the inputs' names, so it looks for two arrays that are named as a test part's are.
func (z *npz) hasTest() bool {
	_, _, found := z.names(data.Test, nil)
	ending := z.endings(data.Test)[0]
	others := slices.DeleteFunc(z.list(), func(name string) bool { return !strings.HasSuffix(name, ending) })
	return found || len(others) > 1 && (z.find("y"+ending) != nil || z.find("target"+ending) != nil)
}

func (z *npz) list() (names []string) {
	for _, f := range z.files {
		names = append(names, strings.TrimSuffix(f.Name, ".npy"))
	}
	return names
}

// others lists a part's arrays but for some, up to more than any data set has.
func (z *npz) others(part data.Part, used []string) []string {
	const most = 100
	names := slices.DeleteFunc(z.list(), z.outside(part))
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(used, func(u string) bool { return strings.EqualFold(u, name) })
	})
	return names[:min(len(names), most)]
}

// shapeOf reads only an array's header. What is no array has no shape.
func (z *npz) shapeOf(name string) []int {
	const headerBytes = 1024
	file := z.find(name)
	if file == nil {
		return nil
	}
	r, err := file.Open()
	if err != nil {
		return nil
	}
	header, _ := io.ReadAll(io.LimitReader(r, headerBytes))
	shape, _ := npyDims(header)
	return shape
}

func (z *npz) array(name string, limit int64) (*Array, error) {
	file := z.find(name)
	if file == nil {
		names := z.list()
		if slices.Contains(names, "[Content_Types].xml") || slices.Contains(names, "mimetype") {
			return nil, errors.New("this is a spreadsheet or a document; save it as CSV")
		}
		return nil, fmt.Errorf("there is no array %q, only %s; save it with numpy.savez(path, x=inputs, y=targets)", name, data.List(names))
	}
	content, err := z.extract(file, limit)
	if err == nil {
		var a *Array
		if a, err = adopt(content, parseNpy); err == nil {
			return a, nil
		}
	}
	return nil, fmt.Errorf("array %s: %w", name, err)
}

// extract copies nothing if the file is not compressed.
func (z *npz) extract(file *zip.File, limit int64) (*spool.Spool, error) {
	if file.UncompressedSize64 > uint64(limit) {
		return nil, fmt.Errorf("%w: %d bytes, and the limit is %d", data.ErrTooLarge, file.UncompressedSize64, limit)
	}
	if file.Method != zip.Store {
		r, err := file.Open()
		if err != nil {
			return nil, err
		}
		return decompress(r, limit)
	}
	start, err := file.DataOffset()
	if err != nil {
		return nil, err
	}
	if start > int64(len(z.content)) || file.UncompressedSize64 > uint64(int64(len(z.content))-start) {
		return nil, errors.New("the file is cut short")
	}
	content := z.content[start:][:file.UncompressedSize64]
	if crc32.ChecksumIEEE(content) != file.CRC32 {
		return nil, errors.New("the file is damaged: its checksum is wrong")
	}
	return &spool.Spool{Bytes: content}, nil
}
