package serve

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// anySamples stands for the batch size in metadata.
const anySamples = -1

// tensor is the protocol's form of an array, or without Data of its description.
type tensor struct {
	Name     string `json:"name"`
	Datatype string `json:"datatype"`
	Shape    []int  `json:"shape"`
	Data     []any  `json:"data,omitempty"`
}

func batchOf(samples int, shape []int) []int { return append([]int{samples}, shape...) }

// input is a tensor in a request. The model has only one, so any name will do.
type input struct {
	Datatype   string          `json:"datatype"`
	Shape      []int           `json:"shape"`
	Data       json.RawMessage `json:"data"`
	Parameters struct {
		ContentType string `json:"content_type"`
	} `json:"parameters"`
}

func (s *Server) samplesIn(in input) (samples, error) {
	switch in.Datatype {
	case "FP32", "FP64":
		return s.numbersIn(in)
	case "BYTES":
		files, err := in.files()
		return s.samplesOf(files), err
	}
	return nil, fmt.Errorf("the input's datatype is %q; send FP32 or FP64 for values, or BYTES for files", in.Datatype)
}

// numbersIn takes samples in the network's shape or flat, with or without a batch axis.
func (s *Server) numbersIn(in input) (samples, error) {
	size := s.model.InputSize()
	isSample := func(shape []int) bool {
		return slices.Equal(shape, s.about.InputShape) || slices.Equal(shape, []int{size})
	}
	count := 1
	switch {
	case isSample(in.Shape):
	case len(in.Shape) > 0 && isSample(in.Shape[1:]):
		count = in.Shape[0]
	default:
		return nil, fmt.Errorf("the input's shape is %v, but the model takes %v", in.Shape, batchOf(anySamples, s.about.InputShape))
	}
	values, err := flatten(in.Data)
	if err != nil {
		return nil, err
	}
	if len(values)%size != 0 || len(values)/size != count {
		return nil, fmt.Errorf("the input has %d values, which do not fill the shape %v", len(values), in.Shape)
	}
	return func(visit func([]float32) error) error {
		for sample := range slices.Chunk(values, size) {
			if err := visit(sample); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// flatten reads numbers from JSON arrays nested to any depth. It drops the
// brackets first, which costs far less than building the nested arrays.
func flatten(data json.RawMessage) ([]float32, error) {
	if len(data) == 0 || bytes.Contains(data, []byte("null")) { // encoding/json would read null as 0
		return nil, errors.New("the input's data is missing, or holds null")
	}
	flat := slices.DeleteFunc(data, func(c byte) bool { return c == '[' || c == ']' })
	var values []float32
	if err := json.Unmarshal(slices.Concat([]byte("["), flat, []byte("]")), &values); err != nil {
		return nil, fmt.Errorf("the input's data must be arrays of numbers within float32's range: %w", err)
	}
	return values, nil
}

// files returns the strings of a BYTES tensor, each of them a whole file.
func (in input) files() ([][]byte, error) {
	var texts []string
	if err := json.Unmarshal(in.Data, &texts); err != nil {
		return nil, fmt.Errorf("the data of a BYTES input must be a flat array of strings: %w", err)
	}
	files := make([][]byte, len(texts))
	for i, text := range texts {
		files[i] = []byte(text)
		if in.Parameters.ContentType == "base64" {
			var err error
			if files[i], err = base64.StdEncoding.DecodeString(text); err != nil {
				return nil, fmt.Errorf("file %d: %w", i+1, err)
			}
		}
	}
	return files, nil
}
