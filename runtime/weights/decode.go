package weights

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// Read decodes the file at path.
func Read(path string) (*File, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := Borrow(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file.Tensors.Expand()
	return file, nil
}

// Decode is Borrow for a caller who needs every tensor's Data. It keeps no reference to raw.
func Decode(raw []byte) (*File, error) {
	file, err := Borrow(raw)
	if err != nil {
		return nil, err
	}
	for name, tensor := range file.Tensors {
		tensor.Data = slices.Clone(tensor.Data)
		file.Tensors[name] = tensor
	}
	file.Tensors.Expand()
	return file, nil
}

// Borrow decodes a safetensors file whose values stay in raw: only tensors that this processor can read in
// place have Data, and Pieces gives any. It leaves out PyTorch's batch counters and transformers' numbers of positions.
func Borrow(raw []byte) (*File, error) {
	header, body, err := split(raw)
	if err != nil {
		return nil, err
	}
	file := &File{Tensors: Tensors{}}
	if file.Metadata, err = decodeMetadata(header[metadataKey]); err != nil {
		return nil, err
	}
	delete(header, metadataKey)
	entries, err := locate(header, len(body))
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if strings.HasSuffix(e.name, ".num_batches_tracked") || strings.HasSuffix(e.name, "embeddings.position_ids") {
			continue
		}
		stored := body[e.Offsets[0]:e.Offsets[1]]
		if err := e.check(stored); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", e.name, err)
		}
		file.Tensors[e.name] = e.view(stored)
	}
	return file, nil
}

func split(raw []byte) (header map[string]json.RawMessage, body []byte, err error) {
	switch {
	case len(raw) <= lengthSize:
		return nil, nil, fmt.Errorf("not a safetensors file: it has only %d bytes", len(raw))
	case raw[lengthSize] != '{' && bytes.HasPrefix(raw, []byte("PK")):
		return nil, nil, errors.New("a zip archive, not a safetensors file; from PyTorch, use safetensors.torch.save_file(model.state_dict(), path)")
	case raw[lengthSize] != '{':
		return nil, nil, errors.New("not a safetensors file")
	}
	length, rest := binary.LittleEndian.Uint64(raw), raw[lengthSize:]
	if length > uint64(len(rest)) {
		return nil, nil, fmt.Errorf("truncated: the header needs %d bytes and the file has %d", length, len(raw))
	}
	if err := json.Unmarshal(rest[:length], &header); err != nil {
		return nil, nil, fmt.Errorf("damaged header: %w", err)
	}
	return header, rest[length:], nil
}

func decodeMetadata(text json.RawMessage) (map[string]string, error) {
	var metadata map[string]string
	if text != nil && json.Unmarshal(text, &metadata) != nil {
		return nil, errors.New("damaged header: the metadata is not a map of strings")
	}
	if found, ok := metadata[versionKey]; ok && found != version && found != firstVersion {
		return nil, fmt.Errorf("written in format %q, and this version of kiln reads formats %s and %s", found, firstVersion, version)
	}
	if delete(metadata, versionKey); len(metadata) == 0 {
		return map[string]string{}, nil
	}
	return metadata, nil
}

type namedEntry struct {
	entry
	name string
}

// locate returns the entries in the order of their data. They must tile the
// body, which also keeps a small file from claiming much memory.
func locate(header map[string]json.RawMessage, size int) ([]namedEntry, error) {
	var entries []namedEntry
	for _, name := range slices.Sorted(maps.Keys(header)) {
		e := namedEntry{name: name}
		if json.Unmarshal(header[name], &e.entry) != nil || len(e.Offsets) != 2 || e.Offsets[0] > e.Offsets[1] {
			return nil, fmt.Errorf("damaged header: tensor %q has no valid dtype, shape and data_offsets", name)
		}
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b namedEntry) int {
		return cmp.Or(cmp.Compare(a.Offsets[0], b.Offsets[0]), cmp.Compare(a.Offsets[1], b.Offsets[1]))
	})
	end := 0
	for _, e := range entries {
		if e.Offsets[0] != end {
			return nil, fmt.Errorf("damaged header: tensor %q starts at byte %d of the data, not %d", e.name, e.Offsets[0], end)
		}
		end = e.Offsets[1]
	}
	switch {
	case end > size:
		return nil, fmt.Errorf("truncated: the tensors need %d bytes and the file has %d for them", end, size)
	case end < size:
		return nil, fmt.Errorf("damaged: %d bytes follow the last tensor", size-end)
	}
	return entries, nil
}

func (e entry) check(raw []byte) error {
	kind, ok := elementTypes[e.Type]
	if !ok {
		return fmt.Errorf("type %q is none of F32, F64, F16, BF16 and I8", e.Type)
	}
	size := float64(kind.size) // a float cannot wrap round
	for _, n := range e.Shape {
		size *= float64(n)
	}
	if size != float64(len(raw)) || slices.ContainsFunc(e.Shape, func(n int) bool { return n < 0 }) {
		return fmt.Errorf("%d bytes are not a %s tensor of shape %v", len(raw), e.Type, e.Shape)
	}
	return nil
}
