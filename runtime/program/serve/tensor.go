package serve

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"kiln/runtime/data"
)

// tensor is an input in a request.
type tensor struct {
	Name       string          `json:"name"`
	Datatype   string          `json:"datatype"`
	Shape      shape           `json:"shape"`
	Data       json.RawMessage `json:"data"`
	Parameters struct {
		ContentType string `json:"content_type"`
		BinarySize  *int   `json:"binary_data_size"`
		unsupported
	} `json:"parameters"`

	binary []byte // in place of Data
}

type shape []int

func (s *shape) UnmarshalJSON(text []byte) error {
	const mostAxes = 32
	if bytes.Count(text, []byte(",")) >= mostAxes {
		return fmt.Errorf("a shape has more than %d axes", mostAxes)
	}
	return json.Unmarshal(text, (*[]int)(s))
}

// samplesIn reads a tensor that was sent for an input: its values, or files that hold them.
func (x *exchange) samplesIn(t *tensor, input port) (samples, error) {
	if t.Datatype == bytesType {
		files, err := x.filesOf(t)
		return x.samplesOf(files), err
	}
	values, err := x.valuesOf(t, input)
	return func(visit func(data.Sample) error) error {
		for sample := range slices.Chunk(values, data.Size(input.Shape)) {
			if err := visit(data.Sample{Values: sample}); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// valuesOf takes samples in the input's shape or flat, with or without a batch axis.
func (x *exchange) valuesOf(t *tensor, input port) ([]float32, error) {
	kind, known := datatypes[t.Datatype]
	if !known {
		return nil, fmt.Errorf("the input's datatype is %.80q; send FP16, FP32 or FP64 for values, or BYTES for files", t.Datatype)
	}
	size := data.Size(input.Shape)
	isSample := func(shape []int) bool { return slices.Equal(shape, input.Shape) || slices.Equal(shape, []int{size}) }
	samples := 1
	switch {
	case isSample(t.Shape):
	case len(t.Shape) > 0 && isSample(t.Shape[1:]):
		samples = t.Shape[0]
	default:
		return nil, fmt.Errorf("the input's shape is %v, but the model takes %v", t.Shape, input.batch(anySamples).Shape)
	}
	count, err := kind.count(t)
	if err != nil {
		return nil, err
	}
	if count%size != 0 || count/size != samples {
		return nil, fmt.Errorf("the input has %d values, which do not fill the shape %v", count, t.Shape)
	}
	if err := x.admit(samples, 4*int64(count)); err != nil {
		return nil, err
	}
	values := make([]float32, count)
	return values, kind.read(values, t)
}

// filesOf returns the elements of a BYTES tensor, each of them a whole file.
func (x *exchange) filesOf(t *tensor) ([][]byte, error) {
	read := x.textElements
	if t.binary != nil {
		read = x.binaryElements
	}
	files, err := read(t)
	if err != nil || t.Parameters.ContentType != "base64" {
		return files, err
	}
	if err := x.take(int64(lengthOf(files))); err != nil {
		return nil, err
	}
	for i, text := range files {
		if files[i], err = base64.StdEncoding.AppendDecode(nil, text); err != nil {
			return nil, fmt.Errorf("file %d: %w", i+1, err)
		}
	}
	return files, nil
}

// bytesPerElement covers a file's place in the lists of them, as they grow.
const bytesPerElement = 64

func (x *exchange) textElements(t *tensor) ([][]byte, error) {
	var elements []struct{} // which counts them in no memory; each is of the wrong type
	_ = json.Unmarshal(t.Data, &elements)
	if err := x.admit(len(elements), int64(3*len(t.Data)+bytesPerElement*len(elements))); err != nil {
		return nil, err
	}
	var texts []string
	if err := json.Unmarshal(t.Data, &texts); err != nil {
		return nil, fmt.Errorf("the data of a BYTES input must be a flat array of strings: %w", err)
	}
	files := make([][]byte, len(texts))
	for i, text := range texts {
		files[i] = []byte(text)
	}
	return files, nil
}

// binaryElements reads elements that each follow their length.
func (x *exchange) binaryElements(t *tensor) ([][]byte, error) {
	var files [][]byte
	for rest := t.binary; len(rest) > 0; {
		if len(rest) < 4 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-4) {
			return nil, fmt.Errorf("element %d of the BYTES input runs past its binary_data_size; each must follow its length, in 4 bytes", len(files)+1)
		}
		if err := x.admit(len(files)+1, bytesPerElement); err != nil {
			return nil, err
		}
		end := 4 + int(binary.LittleEndian.Uint32(rest))
		files, rest = append(files, rest[4:end]), rest[end:]
	}
	return files, nil
}
