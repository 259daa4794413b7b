package weights

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
)

const (
	lengthSize  = 8 // a file starts with the length of its JSON header
	metadataKey = "__metadata__"

	// The format version covers the meaning of everything in the metadata.
	versionKey   = "kiln.format"
	firstVersion = "1"
	version      = "2"
)

// entry is a tensor's place in the header.
type entry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets []int  `json:"data_offsets"`
}

// Encode returns the file's bytes, which depend on its content alone.
func (f *File) Encode() []byte {
	header, _, size := f.layout()
	out := bytes.NewBuffer(make([]byte, 0, len(header)+size))
	_, _ = f.WriteTo(out) // a buffer takes everything
	return out.Bytes()
}

// WriteTo writes what Encode returns, without holding it all.
func (f *File) WriteTo(w io.Writer) (written int64, err error) {
	piece, order, _ := f.layout()
	flush := func() {
		if err == nil {
			var n int
			n, err = w.Write(piece)
			written += int64(n)
		}
	}
	flush()
	var fetched []float32
	for _, name := range order {
		tensor := f.Tensors[name]
		if deferred, ok := f.Deferred[name]; ok {
			fetched = deferred.Fetch(fetched)
			tensor = Tensor{Data: fetched}
		}
		for _, values := range tensor.Pieces(pieceValues) {
			piece = appendValues(piece[:0], values, tensor.Int8)
			flush()
		}
	}
	return written, err
}

// layout returns the start of the file, the names of the tensors that follow it, and their size.
func (f *File) layout() (start []byte, order []string, size int) {
	metadata := map[string]string{}
	maps.Copy(metadata, f.Metadata)
	metadata[versionKey] = version
	if len(f.Metadata) == 0 { // bare tensors keep their bytes, and so the digests that checkpoints hold
		metadata[versionKey] = firstVersion
	}
	header := map[string]any{metadataKey: metadata}
	add := func(name, kind string, shape []int, values int) {
		end := size + values*elementTypes[kind].size
		header[name] = entry{kind, append([]int{}, shape...), []int{size, end}}
		order, size = append(order, name), end
	}
	for _, name := range slices.Sorted(maps.Keys(f.Deferred)) {
		shape, values := f.Deferred[name].Shape, 1
		for _, n := range shape {
			values *= n
		}
		add(name, "F32", shape, values)
	}
	for _, kind := range []string{"F32", "I8"} { // bytes go last, to keep the floats aligned
		for _, name := range f.Tensors.Names() {
			if tensor := f.Tensors[name]; tensor.Int8 == (kind == "I8") {
				add(name, kind, tensor.Shape, tensor.Len())
			}
		}
	}
	text, _ := json.Marshal(header) // strings and integers always encode
	for len(text)%lengthSize != 0 {
		text = append(text, ' ')
	}
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...), order, size
}

func appendValues(out []byte, values []float32, asBytes bool) []byte {
	if littleEndian && !asBytes {
		return append(out, bytesOf(values)...)
	}
	for _, value := range values {
		if asBytes {
			out = append(out, byte(int8(value)))
		} else {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(value))
		}
	}
	return out
}
